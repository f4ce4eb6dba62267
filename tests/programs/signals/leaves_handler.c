// A handler returns, or leaves by siglongjmp. With an argument, it runs on an alternate stack.
#include <setjmp.h>

#include "signals.h"

static sigjmp_buf landing;
static char alternate[1 << 16];
static volatile int jumps_out, wants_alternate;

HANDLER(handler) {
  const char* frame = __builtin_frame_address(0);
  stack_t current;
  sigaltstack(NULL, &current);
  CHECK(wants_alternate == (frame > alternate && frame < alternate + sizeof alternate));
  CHECK(current.ss_flags == (wants_alternate ? SS_ONSTACK : 0));
  ticks(1);
  if (jumps_out) siglongjmp(landing, 1);
}

FUNCTION void interrupted(void) {
  __asm__ volatile("int3");
  ticks(2);
}

FUNCTION void catcher(void) {
  if (sigsetjmp(landing, 1) == 0) interrupted();
  ticks(3);
}

int main(int argc, __attribute__((unused)) char** argv) {
  wants_alternate = argc > 1;
  CHECK(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL) == 0);
  handle(SIGTRAP, handler, wants_alternate ? SA_ONSTACK : 0);
  for (int i = 0; i < 20; ++i) {
    jumps_out = i % 2;
    catcher();
  }
}
