// Entering a function in its middle, or by running off the one before, as memcpy's kin do.
#include "program.inc"

function _start
  call jumps_into_middle
  call falls_through
  call shared
  exit 0
end _start

function jumps_into_middle
  jmp 1f
end jumps_into_middle

function falls_through
  nop
end falls_through

function shared
  nop
1:
  nop
  ret
end shared
