// Direct recursion: fib(n) makes 2 * F(n + 1) - 1 calls, of which F(n + 1) reach tick().
#include "program.h"

FUNCTION long fib(long n) {
  if (n < 2) {
    ticks(1);
    return n;
  }
  long sum = fib(n - 1) + fib(n - 2);
  __asm__ volatile("" : "+r"(sum));  // Or the second call becomes a loop.
  return sum;
}

int main(void) { printf("%ld\n", fib(25)); }
