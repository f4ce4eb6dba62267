#include <setjmp.h>
#include <signal.h>

#include "threading.h"

static jmp_buf back;

FUNCTION void region_inner(void) { ticks(100); }
FUNCTION void helper(void) { ticks(1000); }
FUNCTION void tail_caller(void) { helper(); }

FUNCTION void region_outer(void) {
  ticks(10);
  region_inner();
  tail_caller();
  KEEP_FRAME();
}

FUNCTION void region_recursive(int depth) {
  if (depth > 1) region_recursive(depth - 1);
  ticks(1);
}

FUNCTION void region_jumping(void) {
  ticks(7);
  longjmp(back, 1);
}

FUNCTION void region_handler(int number) { ticks(number == SIGUSR1 ? 5 : 0); }
THREAD(outside_thread) { return ticks(50000), NULL; }
FUNCTION void region_threads(void) {
  join(start(outside_thread, 0));
  KEEP_FRAME();
}

int main(void) {
  void (*volatile through_pointer)(void) = region_outer;
  for (int round = 0; round < 2; ++round) {
    ticks(10000);
    round == 0 ? region_outer() : through_pointer();
    helper();
  }
  region_recursive(3);
  if (setjmp(back) == 0) region_jumping();
  signal(SIGUSR1, region_handler);
  raise(SIGUSR1);
  region_threads();
  ticks(10000);
}
