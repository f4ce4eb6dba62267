// Code that changes the very next instruction, in its own block.
#include "generated.h"

int main(void) {
  static const unsigned char kIncrementImmediate[] = {0xff, 0x05, 1, 0, 0, 0};  // incl 1(%rip)
  unsigned char* code = map_page(kAllAccess);
  memcpy(code, kIncrementImmediate, sizeof kIncrementImmediate);
  emit_returning(code + sizeof kIncrementImmediate, 0);
  for (int value = 1; value <= 100; ++value) expect(code, value, 1);
}
