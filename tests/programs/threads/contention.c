// Four threads run the same functions at once, each with its own count and thread-local data.
#include "threading.h"

enum { kThreads = 4 };

static pthread_barrier_t all_started;
static _Thread_local volatile long own;

THREAD(worker) {
  char name[16];
  own = (long)argument;
  snprintf(name, sizeof name, "worker-%ld", own);
  pthread_setname_np(pthread_self(), name);
  pthread_barrier_wait(&all_started);
  ticks(own * 1000000);
  return (void*)own;
}

int main(void) {
  pthread_t threads[kThreads];
  pthread_barrier_init(&all_started, NULL, kThreads);
  for (long i = 0; i < kThreads; ++i) threads[i] = start(worker, i + 1);
  for (long i = 0; i < kThreads; ++i) CHECK((long)join(threads[i]) == i + 1);
}
