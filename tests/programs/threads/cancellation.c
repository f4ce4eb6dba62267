// Cancels a thread that blocks in a system call, and one that spins.
#include <semaphore.h>

#include "threading.h"

static sem_t ready;

FUNCTION void clean_up(__attribute__((unused)) void* unused) { ticks(1); }

THREAD(victim) {
  pthread_cleanup_push(clean_up, NULL);
  if (argument != NULL) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  sem_post(&ready);
  for (;;) argument != NULL ? spin(1000) : (void)pause();
  pthread_cleanup_pop(0);
}

int main(void) {
  sem_init(&ready, 0, 0);
  for (int i = 0; i < 20; ++i) {
    const pthread_t thread = start(victim, i % 2);
    sem_wait(&ready);
    pthread_cancel(thread);
    CHECK(join(thread) == PTHREAD_CANCELED);
  }
}
