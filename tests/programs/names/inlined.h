#pragma once

static inline __attribute__((always_inline)) void inlined(void) {
  __asm__ volatile("nop; nop; nop");  // Ir=30
}
