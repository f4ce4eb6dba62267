// Straight code that is longer than any block.
#include "program.inc"

#define ADD_1_TO_RAX 0x01c08348

function _start
  mov $3, %ebx          // Ir=1
  xor %eax, %eax        // Ir=1
1:
  add $1, %rax; .fill 19999, 4, ADD_1_TO_RAX // Ir=60000
  dec %ebx              // Ir=3
  jnz 1b                // Ir=3 taken=2
  cmp $60000, %rax      // Ir=1
  jne 9f                // Ir=1
  exit 0                // Ir=3
9:
  ud2
end _start
