// Prints backtrace() from a function and from a signal handler, as offsets in files.
#include <dlfcn.h>
#include <execinfo.h>

#include "signals.h"

FUNCTION void print_backtrace(void) {
  void* frames[32];
  const int count = backtrace(frames, 32);
  CHECK(frames[1] == __builtin_return_address(0));
  for (int i = 0; i < count; ++i) {
    Dl_info place;
    CHECK(dladdr(frames[i], &place) != 0);
    printf("%s+%lx\n", place.dli_fname, (char*)frames[i] - (char*)place.dli_fbase);
  }
}

HANDLER(handler) {
  print_backtrace();
  KEEP_FRAME();
}

FUNCTION void inner(void) {
  print_backtrace();
  __asm__ volatile("int3");
}

int main(void) {
  handle(SIGTRAP, handler, 0);
  inner();
}
