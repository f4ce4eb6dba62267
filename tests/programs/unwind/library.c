// A library with a frame in the middle of its caller's stack.
__attribute__((noipa)) void through_library(void (*callback)(void)) {
  callback();
  __asm__ volatile("" ::: "memory");
}
