// What the programs share that are built for several architectures.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTION __attribute__((noipa))
// After a call, this keeps the compiler from turning it into a jump or a loop.
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

static inline void say(const char* line) {
  if (write(STDOUT_FILENO, line, strlen(line)) < 0) _exit(99);
}

static inline void handle(int number, void (*handler)(int), int flags) {
  const struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  sigaction(number, &action, NULL);
}

static inline void use_alternate_stack(void) {
  enum { kSize = 1 << 17 };
  const stack_t stack = {.ss_sp = malloc(kSize), .ss_size = kSize};
  sigaltstack(&stack, NULL);
}
