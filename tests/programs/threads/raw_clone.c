// A thread made by clone(), with no thread-local storage of its own.
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

#include "program.h"

static char stack[1 << 16] __attribute__((aligned(16)));
static volatile pid_t running = 1;  // The kernel clears it when the thread ends.

FUNCTION int cloned(__attribute__((unused)) void* unused) {
  ticks(100);
  return 0;
}

int main(void) {
  const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
  CHECK(clone(cloned, stack + sizeof stack, flags | CLONE_CHILD_CLEARTID, NULL, NULL, NULL,
              &running) > 0);
  while (running) syscall(SYS_futex, &running, FUTEX_WAIT, 1, NULL);
}
