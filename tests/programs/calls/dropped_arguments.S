// Returns that take their arguments off the stack, as V8's do, from several depths.
#include "program.inc"

function _start
  mov $5, %ebx            // Ir=1
1:
  mov $3, %edi            // Ir=5
  push %rdi               // Ir=5
  call descend            // Ir=5 calls=5
  call leaf               // Ir=5 calls=5
  dec %ebx                // Ir=5
  jnz 1b                  // Ir=5 taken=4
  exit 0                  // Ir=3
end _start

function descend
  dec %edi                // Ir=15
  jz 1f                   // Ir=15 taken=5
  push %rdi               // Ir=10
  call descend            // Ir=10 calls=10
  call leaf               // Ir=10 calls=10
1:
  pop %rcx                // Ir=15
  mov $1, %eax            // Ir=15
  lea (%rsp,%rax,8), %rsp // Ir=15
  push %rcx               // Ir=15
  ret                     // Ir=15
end descend

function leaf
  ret                     // Ir=15
end leaf
