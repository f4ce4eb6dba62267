// Makes as many ticks as each line of its input says, while another thread never rests.
#include <stdatomic.h>

#include "threading.h"

static atomic_int has_started;
static atomic_int is_done;

THREAD(restless) {
  has_started = 1;
  while (!is_done) spin(100);
  return NULL;
}

int main(void) {
  const pthread_t other = start(restless, 0);
  while (!has_started) spin(100);
  char line[32] = "0";
  do {
    ticks(atol(line));
    puts("done");
    fflush(stdout);
  } while (fgets(line, sizeof line, stdin) != NULL);
  is_done = 1;
  join(other);
}
