// Direct, conditional and indirect jumps to another function are calls from the jumper.
#include "program.inc"

function _start
  mov $10, %ebx           // Ir=1
1:
  call direct             // Ir=10 calls=10
  call leaf               // Ir=10 calls=10
  dec %ebx                // Ir=10
  jnz 1b                  // Ir=10 taken=9
  exit 0                  // Ir=3
end _start

function leaf
  ret                     // Ir=13
end leaf

function indirect
  lea leaf(%rip), %rax    // Ir=3
  jmp *%rax               // Ir=3 calls=3
end indirect

function conditional
  cmp $3, %ebx            // Ir=10
  jbe indirect            // Ir=10 calls=3
  ret                     // Ir=7
end conditional

function direct
  jmp conditional         // Ir=10 calls=10
end direct
