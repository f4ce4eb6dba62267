// Counts pass 2^32.
#include "program.inc"

function _start
  mov $300000, %ebx       // Ir=1
1:
  call fill               // Ir=300000 calls=300000
  dec %ebx                // Ir=300000
  jnz 1b                  // Ir=300000 taken=299999
  exit 0                  // Ir=3
end _start

function fill
  lea buffer(%rip), %rdi  // Ir=300000
  mov $16384, %ecx        // Ir=300000
  rep stosb               // Ir=4915500000
  ret                     // Ir=300000
end fill

.bss
.balign 64
buffer: .skip 16384
