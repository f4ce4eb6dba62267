// A hot function stores its argument through a pointer, which at last is to its next instruction.
#include "generated.h"

enum { kArenaBytes = 32 * kPage, kCalls = 300000, kValueOffset = 3 };

int main(void) {
  // mov %esi, (%rdi); mov $7, %eax; ret
  static const unsigned char kStore[] = {0x89, 0x37};
  unsigned char* code = mmap(NULL, kArenaBytes, kAllAccess, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, kStore, sizeof kStore);
  emit_returning(code + sizeof kStore, 7);
  int (*const function)(void*, int) = (int (*)(void*, int))code;
  int elsewhere = 0;
  for (int call = 1; call < kCalls; ++call) CHECK(function(&elsewhere, call) == 7);
  CHECK(function(code + kValueOffset, 8) == 8);
}
