// Instructions that seem to write the flags and leave some alone, each at a block's start.
#include "program.inc"

// Sets every flag, calls `name`, and tests one flag.
.macro survives name, jump_if_lost
  push $0x8d5
  popfq
  call \name
  \jump_if_lost lost
.endm

function _start
  mov $50, %ebx             // Ir=1
  xor %ecx, %ecx            // Ir=1
1:
  survives increment, jnc   // Ir=200 calls=50
  survives rotate, jnz      // Ir=200 calls=50
  survives bit_test, jnz    // Ir=200 calls=50
  survives store_flags, jno // Ir=200 calls=50
  survives shift, jns       // Ir=200 calls=50
  survives double_shift, jno // Ir=200 calls=50
  survives masked_shift, jnc // Ir=200 calls=50
  survives compare, jns     // Ir=200 calls=50
  dec %ebx                  // Ir=50
  jnz 1b                    // Ir=50 taken=49
  exit 0                    // Ir=3
lost:
  ud2
end _start

.macro leaf name, instruction:vararg
function \name
  \instruction
  ret
end \name
.endm

leaf increment, inc %rdx                // Ir=100
leaf rotate, rol $1, %rdx               // Ir=100
leaf bit_test, bt $1, %rdx              // Ir=100
leaf store_flags, sahf                  // Ir=100
leaf shift, shl %cl, %rdx               // Ir=100
leaf double_shift, shld %cl, %rax, %rdx // Ir=100
leaf masked_shift, shl $32, %edx        // Ir=100
leaf compare, repe cmpsb                // Ir=100
