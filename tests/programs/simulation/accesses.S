// One of each kind of memory access and branch. Events that are not stated are zero.
#include "program.inc"

function _start
  lea buffer(%rip), %rbx
  mov (%rbx), %r9                  // Dr=1
  mov %r9, 8(%rbx)                 // Dw=1
  mov %rbx, %r11
  xor %r9d, %r9d
  mov 60(%r11,%r9,8), %r10         // Dr=1
  mov %r10, buffer+128(%rip)       // Dw=1
  add %r10, 16(%r11)               // Dw=1
  lock addq $1, (%rbx)             // Dr=1 Dw=1 Bc=1
  xchg %rax, 24(%rbx)              // Dr=1 Dw=1 Bc=1
  lock cmpxchg %rcx, 32(%rbx)      // Dw=1
  cmovo (%rbx), %rax               // Dr=1
  mov %rax, 40(%rbx)               // Dw=1
  prefetcht0 512(%rbx)
  nopl (%rbx)
  push (%rbx)                      // Dr=1 Dw=1
  push %rax                        // Dw=1
  pop (%rsp)                       // Dr=1 Dw=1
  pop 48(%rbx)                     // Dr=1 Dw=1
  call leaf                        // Dw=1
  call *to_leaf(%rip)              // Dr=1 Dw=1 Bi=1
  jmp *to_strings(%rip)            // Dr=1 Bi=1
strings:
  mov %rbx, %rdi
  mov hundred(%rip), %ecx          // Dr=1
  xor %eax, %eax
  rep stosb                        // Dw=100 Bc=101
  rep stosb                        // Bc=1
  mov %rbx, %rsi
  lea 256(%rbx), %rdi
  mov hundred(%rip), %ecx          // Dr=1
  rep movsw                        // Dr=100 Dw=100 Bc=101
  movsq                            // Dr=1 Dw=1
  movb $1, 40(%rbx)                // Dw=1
  mov %rbx, %rsi
  lea 256(%rbx), %rdi
  mov hundred(%rip), %ecx          // Dr=1
  repe cmpsb                       // Dr=82 Bc=82
  mov %rbx, %rdi
  mov $2, %al
  mov hundred(%rip), %ecx          // Dr=1
  repne scasb                      // Dr=100 Bc=201
  mov hundred(%rip), %ecx          // Dr=1
1:
  loop 1b                          // Bc=100
  vmovdqu indexes(%rip), %ymm1     // Dr=1
  vpcmpeqd %ymm10, %ymm10, %ymm10
  vpgatherdd %ymm10, (%rbx,%ymm1,4), %ymm2  // Dr=8
  vmovdqu %ymm2, 96(%rbx)          // Dw=1
  fxsave 512(%rbx)                 // Dw=18
  exit 0
end _start

function leaf
  ret                              // Dr=2
end leaf

.data
to_leaf: .quad leaf
to_strings: .quad strings
hundred: .long 100
indexes: .long 0, 16, 32, 48, 64, 80, 96, 112
.bss
.balign 64
buffer: .zero 1024
