// Five functions call one another in a random order. Each tallies the ticks made beneath it.
#include "program.h"

enum { kFunctions = 5 };

static void (*const functions[kFunctions])(int);
static long active[kFunctions], calls[kFunctions], ticks_beneath[kFunctions];
static unsigned long state = 1;

static inline __attribute__((always_inline)) void visit(int self, int depth) {
  ++calls[self];
  ++active[self];
  for (int i = 0; i < 2 && depth > 0; ++i) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    functions[(state >> 33) % kFunctions](depth - 1);
  }
  tick();
  for (int i = 0; i < kFunctions; ++i) ticks_beneath[i] += active[i] > 0;
  --active[self];
}

FUNCTION void f0(int depth) { visit(0, depth); }
FUNCTION void f1(int depth) { visit(1, depth); }
FUNCTION void f2(int depth) { visit(2, depth); }
FUNCTION void f3(int depth) { visit(3, depth); }
FUNCTION void f4(int depth) { visit(4, depth); }

static void (*const functions[kFunctions])(int) = {f0, f1, f2, f3, f4};

int main(void) {
  for (int i = 0; i < kFunctions; ++i) functions[i](11);
  for (int i = 0; i < kFunctions; ++i) printf("f%d %ld %ld\n", i, calls[i], ticks_beneath[i]);
}
