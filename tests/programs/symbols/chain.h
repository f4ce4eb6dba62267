// Puts the label PROBE two inlined calls deep. Tests find lines by their "@" marks.
#pragma once

#ifndef PROBE
#define PROBE "probe"
#endif

static inline __attribute__((always_inline)) int inner(volatile int* counter) {
  *counter += 1;
  __asm__ volatile(PROBE ": nop" ::: "memory");  // @inner
  return *counter;
}

static inline __attribute__((always_inline)) int middle(volatile int* counter) {
  *counter += 2;
  return inner(counter) + 3;  // @middle
}
