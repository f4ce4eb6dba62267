// The same chain of functions does a thousand times more work for one caller than the other.
#include "program.h"

FUNCTION void inner(long rounds) { ticks(rounds); }

FUNCTION void middle(long rounds) {
  ticks(rounds);
  inner(rounds);
  KEEP_FRAME();
}

FUNCTION void outer(long rounds) {
  ticks(rounds);
  middle(rounds);
}

FUNCTION void light(void) { outer(3); }

FUNCTION void heavy(void) { outer(3000); }

int main(void) {
  for (int i = 0; i < 10; ++i) {
    light();
    heavy();
  }
}
