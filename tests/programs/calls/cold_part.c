// The compiler moves the rare branch of hot() out to hot.cold.
#include "program.h"

FUNCTION __attribute__((cold)) void rare(void) { ticks(1); }

FUNCTION void hot(int round) {
  if (round % 10 == 0) {
    rare();
    rare();
  }
  ticks(1);
}

int main(void) {
  for (int i = 0; i < 100; ++i) hot(i);
}
