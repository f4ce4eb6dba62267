// A region is exact to the instruction: 5 and the request that ends it, in the middle of a block.
#include "program.inc"

.macro toggle
  rol $3, %rdi; rol $13, %rdi; rol $61, %rdi; rol $51, %rdi
  xchg %rbx, %rbx
.endm

function _start
  lea request(%rip), %rax
  nop
  toggle
  .rept 5
  nop
  .endr
  toggle
  nop
  exit 0
end _start

.data
request: .quad 0x43540002, 0, 0, 0, 0, 0
