// Branches with no long form, with prefixes, and into the middle of an instruction.
#include "program.inc"

function _start
  mov $5, %ecx          // Ir=1
1:
  jrcxz 9f              // Ir=5
  loop 1b               // Ir=5 taken=4
  jrcxz 2f              // Ir=1 taken=1
  ud2
2:
  mov $10, %ecx         // Ir=1
3:
  cmp $7, %ecx          // Ir=4
  loopne 3b             // Ir=4 taken=3
  bts $32, %rcx         // Ir=1
  sub $6, %rcx          // Ir=1
  jecxz 4f              // Ir=1 taken=1
  ud2
4:
  bnd jz 9f             // Ir=1
  {disp32} jnz 5f       // Ir=1 taken=1
  ud2
5:
  bnd call returns      // Ir=1 calls=1
  push %rax             // Ir=1
  mov %rsp, %rbx        // Ir=1
  push %rax             // Ir=1
  call pops_argument    // Ir=1 calls=1
  cmp %rsp, %rbx        // Ir=1
  jne 9f                // Ir=1
  mov $4, %ecx          // Ir=1
6:
  test $1, %cl          // Ir=4
  jz 7f + 1             // Ir=4 taken=2
7:
  lock incl (%rsp)      // Ir=4
  loop 6b               // Ir=4 taken=3
  exit 0                // Ir=3
9:
  ud2
end _start

function returns
  endbr64               // Ir=1
  rep ret               // Ir=1
end returns

function pops_argument
  ret $8                // Ir=1
end pops_argument
