#include "chain.h"

static volatile int total;

__attribute__((noinline)) static void spin(void) {
#pragma GCC unroll 1
  for (int round = 0; round < 200000; ++round) middle(&total);
}

int main(void) {
  spin();
  return 0;
}
