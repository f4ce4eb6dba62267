// Each function drives one packed count far past the width of its field, without a call.
#include "program.inc"

function _start
  call reads
  call saves_state
  call branches
  call jumps
  mov $5000, %ebx
1:
  call short_visit
  dec %ebx
  jnz 1b
  exit 0
end _start

function reads
  .rept 20000
  cmp (%rsp), %rax
  .endr
  ret
end reads

function saves_state
  .rept 1200
  fxsave state
  .endr
  ret
end saves_state

function branches
  mov $100000, %ecx
1:
  loop 1b
  ret
end branches

function jumps
  mov $100000, %ecx
  mov $1f, %eax
  mov $2f, %edx
1:
  dec %ecx
  cmovz %edx, %eax
  jmp *%rax
2:
  ret
end jumps

function short_visit
  mov $1f, %eax
  jmp *%rax
1:
  ret
end short_visit

.bss
.balign 64
state:
  .zero 512
