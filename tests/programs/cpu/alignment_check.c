// Generated code turns alignment checks on for a moment, as the JVM does to identify the processor.
#include "code/generated.h"

enum { kAlignmentCheck = 1 << 18 };

FUNCTION __attribute__((naked)) int call_with_flags(__attribute__((unused)) const void* code,
                                                    __attribute__((unused)) long flags) {
  __asm__("pushfq; push %rsi; popfq; call *%rdi; popfq; ret");
}

int main(void) {
  unsigned char* page = map_page(kAllAccess);
  for (int i = 0; i < 8; ++i) {
    unsigned char* code = page + 17L * i;  // At every alignment.
    emit_returning(code, i);
    CHECK(call_with_flags(code, kAlignmentCheck) == i);
  }
}
