// A fatal fault: the instructions before it count, and none after it.
#include "program.inc"

function _start
  xor %eax, %eax      // Ir=1
  call crashes        // Ir=1 calls=1
  exit 0
end _start

function crashes
  nop                 // Ir=1
  nop                 // Ir=1
  mov (%rax), %rax
  nop
  ret
end crashes
