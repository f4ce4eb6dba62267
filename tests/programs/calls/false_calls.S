// A call to the next instruction is no call, and a return to a pushed address is a jump.
#include "program.inc"

function _start
  mov $5, %ebx            // Ir=1
1:
  call finds_itself       // Ir=5 calls=5
  call returns_within     // Ir=5 calls=5
  call returns_into_leaf  // Ir=5 calls=5
  call leaf               // Ir=5 calls=5
  dec %ebx                // Ir=5
  jnz 1b                  // Ir=5 taken=4
  exit 0                  // Ir=3
end _start

function finds_itself
  call 1f                 // Ir=5
1:
  pop %rax                // Ir=5
  lea 1b(%rip), %rcx      // Ir=5
  cmp %rax, %rcx          // Ir=5
  jne 9f                  // Ir=5
  call leaf               // Ir=5 calls=5
  ret                     // Ir=5
9:
  ud2
end finds_itself

function returns_within
  push $1f                // Ir=5
  ret                     // Ir=5 taken=5
  ud2
1:
  call leaf               // Ir=5 calls=5
  ret                     // Ir=5
end returns_within

function returns_into_leaf
  push $leaf              // Ir=5
  ret                     // Ir=5 calls=5
end returns_into_leaf

function leaf
  ret                     // Ir=20
end leaf
