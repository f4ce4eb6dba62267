// Lines of known cost, one of them inlined from another file.
#include "inlined.h"
#include "program.h"

FUNCTION void host(void) {
  __asm__ volatile("nop");  // Ir=10
  inlined();
  __asm__ volatile("nop; nop");  // Ir=20
}

int main(void) {
  for (int i = 0; i < 10; ++i) host();
}
