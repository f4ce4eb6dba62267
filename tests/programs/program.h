// What the test programs share. Each is one translation unit, in C or C++.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// A function that the compiler neither inlines, clones nor merges, under its plain name.
#ifdef __cplusplus
#define FUNCTION extern "C" __attribute__((noipa))
#else
#define FUNCTION __attribute__((noipa))
#endif

// Safe in signal handlers and after vfork, as long as it holds.
#define CHECK(condition)                                                       \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition); \
      _exit(99);                                                               \
    }                                                                          \
  } while (0)

// After a call, this keeps the compiler from turning it into a jump or a loop.
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

// Exactly one instruction, so its cost in a stack is the number of calls from that stack.
FUNCTION __attribute__((naked)) void tick(void) { __asm__("ret"); }

// Exactly 2 * rounds + 1 instructions.
FUNCTION __attribute__((naked)) void spin(__attribute__((unused)) long rounds) {
  __asm__("1: dec %rdi; jnz 1b; ret");
}

// Calls tick() from the function that it stands in.
static inline __attribute__((always_inline)) void ticks(long count) {
  for (long i = 0; i < count; ++i) tick();
  KEEP_FRAME();
}
