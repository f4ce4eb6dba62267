// An indirect jump within a function is a jump to each target, and no call.
#include "program.inc"

function _start
  mov $40, %ecx                 // Ir=1
1:
  mov %ecx, %eax                // Ir=40
  and $3, %eax                  // Ir=40
  notrack jmp *table(, %rax, 8) // Ir=40 taken=40
rare:
  nop                           // Ir=10
  jmp 2f                        // Ir=10 taken=10
common:
  nop                           // Ir=30
2:
  loop 1b                       // Ir=40 taken=39
  exit 0                        // Ir=3
end _start

.section .rodata
table: .quad rare, common, common, common
