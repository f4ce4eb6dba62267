// Prints the features that cpuid shows, and calls a routine that the C library chooses by them.
#include <string.h>

#include "program.h"

#define PRINT_IF_PRESENT(feature) \
  if (__builtin_cpu_supports(feature)) puts(feature)

FUNCTION size_t measure(const char* text) { return strlen(text) + 1; }

int main(void) {
  PRINT_IF_PRESENT("sse2");
  PRINT_IF_PRESENT("sse4.2");
  PRINT_IF_PRESENT("popcnt");
  PRINT_IF_PRESENT("avx2");
  PRINT_IF_PRESENT("bmi2");
  PRINT_IF_PRESENT("fma");
  PRINT_IF_PRESENT("avx512f");
  PRINT_IF_PRESENT("avx512vl");
  PRINT_IF_PRESENT("avx512vbmi");
  PRINT_IF_PRESENT("gfni");
  PRINT_IF_PRESENT("aes");
  PRINT_IF_PRESENT("pclmul");
  CHECK(measure("four") == 5);
}
