// Only the lanes that a mask chooses are accessed. Callgrind counts none of these, or all.
#include "program.inc"

function _start
  lea buffer(%rip), %rbx
  vmovdqu indexes(%rip), %ymm1                // Dr=1 D1mr=1
  vmovdqu three_lanes(%rip), %ymm10           // Dr=1
  vmaskmovps (%rbx), %ymm10, %ymm2            // Dr=3 D1mr=1
  vmaskmovps %ymm2, %ymm10, 48(%rbx)          // Dw=3 D1mw=1
  vpgatherdd %ymm10, (%rbx,%ymm1,4), %ymm2    // Dr=3 D1mr=2
  exit 0
end _start

.data
.balign 64
indexes: .long 0, 16, 32, 48, 64, 80, 96, 112
three_lanes: .long -1, 0, 0, -1, 0, 0, 0, -1
.bss
.balign 64
buffer: .zero 1024
