// One thread keeps swapping the start of a function that another calls, as a JVM does.
#include <stdatomic.h>
#include <stdint.h>

#include "generated.h"
#include "threading.h"

enum { kCalls = 30000, kOther = 32, kLongNop = 0x841f0f, kJumpToOther = 0xe9 | (kOther - 5) << 8 };

static unsigned char* code;
static atomic_int is_patching;

THREAD(patcher) {
  for (is_patching = 1; is_patching;) {
    *(_Atomic uint64_t*)code = kJumpToOther;
    *(_Atomic uint64_t*)code = kLongNop;
  }
  return argument;
}

int main(void) {
  code = map_page(kAllAccess);
  *(uint64_t*)code = kLongNop;
  emit_returning(code + sizeof(uint64_t), 1);
  emit_returning(code + kOther, 2);
  const pthread_t thread = start(patcher, 0);
  while (!is_patching) continue;
  for (int call = 0; call < kCalls; ++call) {
    if (call % 1000 == 0) usleep(1000);  // So that it wakes on a processor of its own.
    const int value = ((Generated)code)();
    CHECK(value == 1 || value == 2);
  }
  is_patching = 0;
  join(thread);
}
