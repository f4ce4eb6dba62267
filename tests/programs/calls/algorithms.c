// Ordinary compiled code, with a switch, loops and callbacks, to compare with Callgrind.
#include "program.h"

enum { kCount = 2000 };

FUNCTION int compare(const void* left, const void* right) {
  return (*(const int*)left > *(const int*)right) - (*(const int*)left < *(const int*)right);
}

FUNCTION int collatz_steps(long n) {
  int steps = 0;
  for (; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
}

FUNCTION long gcd(long a, long b) { return b == 0 ? a : gcd(b, a % b); }

FUNCTION long interpret(const int* code, long value) {
  for (int i = 0; i < kCount; ++i) {
    switch (code[i] % 6) {
      case 0:
        value += i;
        break;
      case 1:
        value = gcd(value, i + 1);
        break;
      case 2:
        value ^= 0x55;
        break;
      case 3:
        value += collatz_steps(i + 1);
        break;
      case 4:
        value = value * 3 % 1009;
        break;
      default:
        value /= 2;
    }
  }
  return value;
}

int main(void) {
  static int steps[kCount];
  for (int i = 0; i < kCount; ++i) steps[i] = collatz_steps(i + 1);
  printf("%ld\n", interpret(steps, 1));
  qsort(steps, kCount, sizeof *steps, compare);
  printf("%d\n", steps[kCount / 2]);
}
