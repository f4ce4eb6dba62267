// Work before a fork counts once. The child forks again, and both return from split().
#include "children.h"

FUNCTION void in_child(void) { ticks(20); }

FUNCTION int split(void) {
  ticks(1);
  const pid_t child = fork();
  if (child != 0) return exit_status_of(child);
  in_child();
  return -1;
}

int main(void) {
  ticks(100);
  int status = split();
  if (status < 0) status = split();
  ticks(1000);
  CHECK(wait(NULL) == -1);  // No profiler is among the children.
  return status + 2;
}
