// Two coroutines yield from within calls. With an argument, new threads resume them.
#include <ucontext.h>

#include "threading.h"

enum { kStackSize = 1 << 16 };

static ucontext_t scheduler, coroutines[2];
static char stacks[2][kStackSize];

FUNCTION void yield(int self) {
  swapcontext(&coroutines[self], &scheduler);
  ticks(1);
}

FUNCTION void first(void) {
  for (int i = 0; i < 10; ++i) yield(0);
  ticks(2);
}

FUNCTION void nested(void) {
  yield(1);
  ticks(3);
}

FUNCTION void second(void) {
  for (int i = 0; i < 10; ++i) nested();
  KEEP_FRAME();
}

THREAD(resume) {
  swapcontext(&scheduler, argument);
  ticks(4);
  return NULL;
}

int main(int argc, __attribute__((unused)) char** argv) {
  for (int i = 0; i < 2; ++i) {
    getcontext(&coroutines[i]);
    coroutines[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = kStackSize};
    coroutines[i].uc_link = &scheduler;
    makecontext(&coroutines[i], i == 0 ? first : second, 0);
  }
  for (int i = 0; i < 22; ++i) {
    argc > 1 ? join(start(resume, (long)&coroutines[i % 2])) : resume(&coroutines[i % 2]);
  }
}
