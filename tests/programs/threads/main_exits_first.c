// A thread outlives the main thread, starts another, and ends the process.
#include "threading.h"

THREAD(latecomer) {
  ticks(7);
  return NULL;
}

THREAD(survivor) {
  join((pthread_t)argument);
  ticks(1000);
  join(start(latecomer, 0));
  puts("survived");
  exit(3);
}

int main(void) {
  ticks(5);
  start(survivor, (long)pthread_self());
  pthread_exit(NULL);
}
