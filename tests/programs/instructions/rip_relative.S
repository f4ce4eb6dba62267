// Operands relative to rip, with immediates after them and with implicit registers.
#include "program.inc"

function _start
  movq $5, value(%rip)            // Ir=1
  addw $0x100, value(%rip)        // Ir=1
  imul $1000, value(%rip), %rax   // Ir=1
  cmp $261000, %rax               // Ir=1
  jne 9f                          // Ir=1
  pushq value(%rip)               // Ir=1
  popq value + 8(%rip)            // Ir=1
  mov $261, %eax                  // Ir=1
  mov %rax, %rdx                  // Ir=1
  mov $6, %ebx                    // Ir=1
  mov $7, %ecx                    // Ir=1
  lock cmpxchg16b value(%rip)     // Ir=1
  jne 9f                          // Ir=1
  mulq value(%rip)                // Ir=1
  mov value + 1(%rip), %bh        // Ir=1
  cmp $1566, %rax                 // Ir=1
  jne 9f                          // Ir=1
  pshufd $0x4e, value(%rip), %xmm1 // Ir=1
  movq %xmm1, %rax                // Ir=1
  cmp $7, %rax                    // Ir=1
  jne 9f                          // Ir=1
  mov %rsp, value(%rip)           // Ir=1
  mov value(%rip), %rsp           // Ir=1
  lea leaf(%rip), %rax            // Ir=1
  lea leaf(%rip), %ebx            // Ir=1
  cmp %eax, %ebx                  // Ir=1
  jne 9f                          // Ir=1
  mov %rax, value(%rip)           // Ir=1
  call *value(%rip)               // Ir=1 calls=1
  push %rax                       // Ir=1
  call *(%rsp)                    // Ir=1 calls=1
  mov %rax, -8(%rsp)              // Ir=1
  call *-8(%rsp)                  // Ir=1 calls=1
  exit 0                          // Ir=3
9:
  ud2
end _start

function leaf
  ret                             // Ir=3
end leaf

.bss
.balign 16
value: .skip 16
