// exit() while one thread spins and another is blocked.
#include "threading.h"

static pthread_barrier_t ticked;

THREAD(worker) {
  ticks(1000);
  pthread_barrier_wait(&ticked);
  for (;;) argument != NULL ? spin(1000) : (void)pause();
}

int main(void) {
  pthread_barrier_init(&ticked, NULL, 3);
  start(worker, 0);
  start(worker, 1);
  pthread_barrier_wait(&ticked);
  exit(4);
}
