// Forks while another thread keeps the translator busy with new threads and calls.
#include <stdatomic.h>

#include "children.h"
#include "threading.h"

static atomic_int done;

THREAD(idle) { return NULL; }

THREAD(churn) {
  while (!done) join(start(idle, 0));
  return NULL;
}

int main(void) {
  const pthread_t thread = start(churn, 0);
  for (int i = 0; i < 30; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      ticks(10);
      _exit(i);
    }
    CHECK(exit_status_of(child) == i);
  }
  done = 1;
  join(thread);
}
