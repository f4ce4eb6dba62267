// Patches a function of its own file, as a hot-patching library does.
#include "generated.h"

FUNCTION __attribute__((naked)) int patched(void) { __asm__("mov $1, %eax; ret"); }

int main(void) {
  expect(patched, 1, 10);
  CHECK(mprotect((void*)((long)patched & -kPage), 2L * kPage, kAllAccess) == 0);
  emit_returning((unsigned char*)patched, 2);
  expect(patched, 2, 20);
}
