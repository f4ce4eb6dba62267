// Shapes of control flow that a compiler seldom makes.
#include "program.inc"

function _start
  call starts_with_rep
  call starts_with_rep
  xor %edi, %edi
  call two_entries
  call two_entries
  inc %edi
  call two_entries
  call jumps_back_once
  call after_return
  xor %edi, %edi
  call after_return
  exit 0
end _start

// Three trips. Its head costs more than the times that it ran, and so does the one before it.
function starts_with_rep
  mov $3, %edx
  lea buffer(%rip), %rdi
  mov $5, %ecx
  rep stosb
1:
  rep stosb
  mov $9, %ecx
  dec %edx
  jnz 1b
  ret
end starts_with_rep

// Four trips, from its top or from its middle.
function two_entries
  mov $4, %ecx
  test %edi, %edi
  jnz 2f
1:
  nop
2:
  dec %ecx
  jnz 1b
  ret
end two_entries

function jumps_back_once
  jmp 2f
1:
  mov $42, %eax
  ret
  ud2
2:
  jmp 1b
end jumps_back_once

// Four trips, unless %edi is 0. Nothing falls through the `ret` before its head.
function after_return
  mov $4, %ecx
  test %edi, %edi
  jnz 1f
  ret
1:
  dec %ecx
  jnz 1b
  ret
end after_return

// Valgrind reads no symbols from a file without data.
.data
buffer:
  .zero 64
