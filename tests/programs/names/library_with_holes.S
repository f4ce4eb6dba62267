// Once stripped, two functions between the exported ones have no name, and one no unwind entry.
#include "program.inc"

function library_entry
  call with_unwind_entry
  call without_unwind_entry
  ret
end library_entry

with_unwind_entry:
  .cfi_startproc
  .fill 10, 1, 0x90
  ret
  .cfi_endproc

function neighbour
  ret
end neighbour

without_unwind_entry:
  .fill 100, 1, 0x90
  ret
