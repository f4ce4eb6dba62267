// Overflows the main stack and a thread's, recovers, and prints how many calls were made.
#include <setjmp.h>

#include "signals.h"
#include "threading.h"

static sigjmp_buf landing;
static volatile long calls;

HANDLER(on_overflow) { siglongjmp(landing, 1); }

// Touches the stack below itself first, so that the fault never comes between call and tally.
FUNCTION __attribute__((naked)) void descend(__attribute__((unused)) volatile long* tally) {
  __asm__("incq (%rdi); sub $248, %rsp; orq $0, -8(%rsp); call descend");
}

THREAD(overflow) {
  static char alternate[1 << 16];
  CHECK(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL) == 0);
  if (sigsetjmp(landing, 1) == 0) descend(&calls);
  ticks(1);
  return NULL;
}

int main(void) {
  handle(SIGSEGV, on_overflow, SA_ONSTACK);
  overflow(NULL);
  join(start(overflow, 0));
  printf("%ld\n", calls);
}
