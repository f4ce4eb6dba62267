// AVX-512 with masks, broadcasts from rip-relative memory, and the upper sixteen registers.
#include "program.h"

static const int kStep = 3;

FUNCTION __attribute__((target("avx512f"))) void add_to_even_lanes(void) {
  __asm__ volatile("vpaddd %0%{1to16%}, %%zmm30, %%zmm30%{%%k3%}" : : "m"(kStep));
}

__attribute__((target("avx512f"))) int main(void) {
  int lanes[16];
  __asm__ volatile("kmovw %0, %%k3; vpxord %%zmm30, %%zmm30, %%zmm30" : : "r"(0x5555));
  for (int i = 0; i < 100; ++i) add_to_even_lanes();
  __asm__ volatile("vmovdqu32 %%zmm30, %0" : "=m"(lanes));
  for (int i = 0; i < 16; ++i) CHECK(lanes[i] == (i % 2 == 0 ? 300 : 0));
  CHECK(__builtin_cpu_supports("avx512f"));
}
