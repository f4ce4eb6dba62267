// A rep instruction costs one per element, and one more if its count runs out.
#include "program.inc"

function _start
  lea first(%rip), %rdi   // Ir=1
  mov $100, %ecx          // Ir=1
  mov $7, %al             // Ir=1
  rep stosb               // Ir=101
  rep stosb               // Ir=1
  lea first(%rip), %rsi   // Ir=1
  lea second(%rip), %rdi  // Ir=1
  mov $5, %ecx            // Ir=1
  rep movsq               // Ir=6

  // The first 40 bytes are equal.
  lea first(%rip), %rsi   // Ir=1
  lea second(%rip), %rdi  // Ir=1
  mov $30, %ecx           // Ir=1
  repe cmpsb              // Ir=31
  jne 9f                  // Ir=1
  mov $50, %ecx           // Ir=1
  repe cmpsb              // Ir=11
  je 9f                   // Ir=1
  cmp $39, %ecx           // Ir=1
  jne 9f                  // Ir=1

  // It stops at the last element, which is early: the count is never found to be zero.
  lea second(%rip), %rdi  // Ir=1
  xor %eax, %eax          // Ir=1
  mov $41, %ecx           // Ir=1
  repne scasb             // Ir=41
  jne 9f                  // Ir=1
  lea first(%rip), %rdi   // Ir=1
  mov $-1, %rcx           // Ir=1
  repne scasb             // Ir=101

  std                     // Ir=1
  mov $20, %ecx           // Ir=1
  rep stosb               // Ir=21
  cld                     // Ir=1
  mov $3, %ecx            // Ir=1
  bts $40, %rcx           // Ir=1
  addr32 rep stosb        // Ir=4
  pause                   // Ir=1
  exit 0                  // Ir=3
9:
  ud2
end _start

.bss
first: .skip 128
second: .skip 128
