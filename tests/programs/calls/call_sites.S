// Calls are counted by site, and an indirect site by callee.
#include "program.inc"

function _start
  mov $12, %ebx             // Ir=1
  call first                // Ir=1 calls=1
1:
  call first                // Ir=12 calls=12
  mov %ebx, %eax            // Ir=12
  and $3, %eax              // Ir=12
  call *table(, %rax, 8)    // Ir=12 calls=12
  dec %ebx                  // Ir=12
  jnz 1b                    // Ir=12 taken=11
  exit 0                    // Ir=3
end _start

function first
  ret                       // Ir=16
end first

function second
  ret                       // Ir=9
end second

.section .rodata
table: .quad first, second, second, second
