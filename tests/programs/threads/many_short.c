// Three thousand short threads, fifty at a time.
#include "threading.h"

enum { kAtOnce = 50 };

THREAD(worker) {
  ticks(3);
  return NULL;
}

int main(void) {
  for (int batch = 0; batch < 60; ++batch) {
    pthread_t threads[kAtOnce];
    for (int i = 0; i < kAtOnce; ++i) threads[i] = start(worker, 0);
    for (int i = 0; i < kAtOnce; ++i) join(threads[i]);
  }
}
