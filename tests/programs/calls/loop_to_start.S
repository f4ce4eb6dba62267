// A jump to the function's own first instruction is a loop, direct or not.
#include "program.inc"

function _start
  mov $10, %ecx           // Ir=1
  call direct             // Ir=1 calls=1
  mov $10, %ecx           // Ir=1
  lea indirect(%rip), %rax // Ir=1
  call indirect           // Ir=1 calls=1
  exit 0                  // Ir=3
end _start

function direct
  dec %ecx                // Ir=10
  jnz direct              // Ir=10 taken=9
  ret                     // Ir=1
end direct

function indirect
  dec %ecx                // Ir=10
  jz 1f                   // Ir=10 taken=1
  jmp *%rax               // Ir=9 taken=9
1:
  ret                     // Ir=1
end indirect
