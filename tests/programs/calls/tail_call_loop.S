// Two functions jump to each other ten million times, and the stack pointer never moves.
#include "program.inc"

function _start
  mov $5000000, %ebx      // Ir=1
  call ping               // Ir=1 calls=1
  call after              // Ir=1 calls=1
  exit 0                  // Ir=3
end _start

function pong
  dec %ebx                // Ir=5000000
  jnz ping                // Ir=5000000 calls=4999999
  ret                     // Ir=1
end pong

function ping
  jmp pong                // Ir=5000000 calls=5000000
end ping

function after
  ret                     // Ir=1
end after
