// Calls, tail calls and loops under thousands of signals. It prints the rounds and the signals.
#include "signals.h"

static volatile long signals_seen;

HANDLER(on_alarm) { ++signals_seen; }

FUNCTION void jumper(void) { spin(3); }

FUNCTION void round_of_work(void (*function)(void)) {
  function();
  ticks(2);
}

int main(void) {
  handle(SIGALRM, on_alarm, 0);
  repeat_alarm(100);
  long rounds = 0;
  for (; signals_seen < 3000; ++rounds) round_of_work(jumper);
  repeat_alarm(0);
  printf("%ld %ld\n", rounds, signals_seen);
}
