// Needs no C library, so that it links for any target.
#include "chain.h"

int other_unit(volatile int* counter);

static volatile int total;

__attribute__((noinline)) static int outer(void) {
  total += 5;
  return middle(&total) * 7;  // @outer
}

int main(void) {
  total = outer();
  total = other_unit(&total);  // @main
  return 0;
}
