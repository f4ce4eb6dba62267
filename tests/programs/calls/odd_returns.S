// Returns that skip a frame, go to an edited address, or are made by a jump.
#include "program.inc"

function _start
  mov $5, %ebx            // Ir=1
1:
  call outer              // Ir=5 calls=5
  call edits_address      // Ir=5 calls=5
  ud2
  call jumps_back         // Ir=5 calls=5
  call leaf               // Ir=5 calls=5
  dec %ebx                // Ir=5
  jnz 1b                  // Ir=5 taken=4
  exit 0                  // Ir=3
end _start

function outer
  call skips_frame        // Ir=5 calls=5
  ud2
end outer

function skips_frame
  pop %rax                // Ir=5
  ret                     // Ir=5
end skips_frame

function edits_address
  addq $2, (%rsp)         // Ir=5
  ret                     // Ir=5
end edits_address

function jumps_back
  pop %rax                // Ir=5
  jmp *%rax               // Ir=5
end jumps_back

function leaf
  ret                     // Ir=5
end leaf
