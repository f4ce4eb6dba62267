// A signal that comes just before a blocking call, or within it, must reach its handler.
#include <semaphore.h>

#include "signals.h"
#include "threading.h"

enum { kRounds = 2000 };

static int ends[2];
static sem_t about_to_block;

HANDLER(wake) { CHECK(write(ends[1], "x", 1) == 1); }

THREAD(sleeper) {
  for (int i = 0; i < kRounds; ++i) {
    char byte;
    sem_post(&about_to_block);
    spin(1 + i * 37 % 5000);
    CHECK(read(ends[0], &byte, 1) == 1);
  }
  return NULL;
}

int main(void) {
  CHECK(pipe(ends) == 0);
  sem_init(&about_to_block, 0, 0);
  handle(SIGUSR1, wake, SA_RESTART);
  const pthread_t thread = start(sleeper, 0);
  for (int i = 0; i < kRounds; ++i) {
    sem_wait(&about_to_block);
    pthread_kill(thread, SIGUSR1);
  }
  join(thread);
}
