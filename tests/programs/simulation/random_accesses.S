// Seeded accesses at fixed addresses, with no stack, so that any true simulator counts the same.
// They crowd two sets, cross lines, lie multiples of 4 MB apart, use the registers that counting
// borrows, and come between a comparison and its branch.
#include "program.inc"

#define BASE 0x10000000

function _start
  mov $9, %eax
  mov $BASE, %edi
  mov $0x4000000, %esi
  mov $3, %edx
  mov $0x32, %r10d
  mov $-1, %r8
  xor %r9d, %r9d
  syscall
  mov $100000, %ebx
  mov $0x2545f491, %r12d
1:
  mov %r12, %rax
  shl $13, %rax
  xor %rax, %r12
  mov %r12, %rax
  shr $7, %rax
  xor %rax, %r12
  mov %r12, %rax
  shl $17, %rax
  xor %rax, %r12
  mov %r12d, %r11d
  and $0x1c0107f, %r11d
  add BASE(%r11), %r13
  mov %r12, %r9
  shr $32, %r9
  and $0x1c0107f, %r9d
  lea BASE(%r9), %rax
  mov %r13, 40(%rax)
  mov %r13, (%rax)
  mov %r13d, 21(%rax)
  test $0x300, %r12d
  jz 2f
  mov %r13, 4096(%rax,%r11,1)
  cmp %r9, %r11
  mov %r13, BASE(%r11)
  jb 2f
  mov %r13, 8192(%rax)
  adc %r14, %r13
2:
  dec %ebx
  jnz 1b
  exit 0
end _start

// Without data, Valgrind reads no line numbers.
.data
  .quad 0
