// One run of code with three exits: what follows an exit is not charged when it is taken.
#include "program.inc"

function _start
  mov $100, %ecx        // Ir=1
1:
  test $1, %cl          // Ir=100
  jnz 2f                // Ir=100 taken=50
  nop                   // Ir=50
  test $2, %cl          // Ir=50
  jnz 2f                // Ir=50 taken=25
  nop                   // Ir=25
  cmp $1000, %ecx       // Ir=25
  je 3f                 // Ir=25
  cmp $8, %ecx          // Ir=25
  jbe 2f                // Ir=25 taken=2
  nop                   // Ir=23
2:
  dec %ecx              // Ir=100
  jnz 1b                // Ir=100 taken=99
  exit 0                // Ir=3
3:
  ud2
end _start
