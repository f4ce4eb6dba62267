// Faults in the middle of a block. An instruction counts when it completes, so once if retried.
#include "program.inc"

#define SAVED_RAX 144
#define SAVED_RIP 168

.macro handle number, action
  mov $13, %eax
  mov $\number, %edi
  lea \action(%rip), %rsi
  xor %edx, %edx
  mov $8, %r10d
  syscall
.endm

function _start
  handle 11, repair_action        // Ir=6
  handle 4, skip_action           // Ir=6
  mov $10, %ebx                   // Ir=1
1:
  xor %eax, %eax                  // Ir=10
  nop                             // Ir=10
  mov (%rax), %rcx                // Ir=10
  nop                             // Ir=10
  ud2
  nop
  nop
resume:
  dec %ebx                        // Ir=10
  jnz 1b                          // Ir=10 taken=9
  exit 0                          // Ir=3
end _start

function repair
  movq $skip_action, SAVED_RAX(%rdx)  // Ir=10
  ret                             // Ir=10
end repair

function skip
  movq $resume, SAVED_RIP(%rdx)   // Ir=10
  ret                             // Ir=10
end skip

function trampoline
  mov $15, %eax                   // Ir=20
  syscall                         // Ir=20
end trampoline

.data
// Handler, SA_RESTORER | SA_SIGINFO, restorer, mask.
repair_action: .quad repair, 0x04000004, trampoline, 0
skip_action: .quad skip, 0x04000004, trampoline, 0
