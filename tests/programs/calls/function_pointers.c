// Indirect calls and indirect tail calls, each with two targets.
#include "program.h"

FUNCTION void once(void) { ticks(1); }

FUNCTION void twice(void) { ticks(2); }

FUNCTION void calls_pointer(void (*function)(void)) {
  function();
  KEEP_FRAME();
}

FUNCTION void jumps_to_pointer(void (*function)(void)) { function(); }

int main(void) {
  for (int i = 0; i < 30; ++i) {
    calls_pointer(i % 3 == 0 ? once : twice);
    jumps_to_pointer(i % 3 == 0 ? twice : once);
  }
}
