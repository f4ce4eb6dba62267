// Two threads take turns by spinning, with no system call that could hand a lock over.
#include <stdatomic.h>

#include "threading.h"

static atomic_long turn;

THREAD(player) {
  for (long mine = (long)argument; mine < 100; mine += 2) {
    while (turn != mine) __builtin_ia32_pause();
    tick();
    ++turn;
  }
  return NULL;
}

int main(void) {
  const pthread_t other = start(player, 1);
  player(0);
  join(other);
}
