#pragma once

#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "program.h"

// A handler with all three arguments, which it may leave unused.
#define HANDLER(name)                                                                             \
  FUNCTION void name(__attribute__((unused)) int number, __attribute__((unused)) siginfo_t* info, \
                     __attribute__((unused)) void* context)

static inline void handle(int number, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  CHECK(sigaction(number, &action, NULL) == 0);
}

static inline greg_t* registers_of(void* context) {
  return ((ucontext_t*)context)->uc_mcontext.gregs;
}

// Sends SIGALRM at this interval from now on, or stops for zero.
static inline void repeat_alarm(long microseconds) {
  const struct itimerval timer = {{0, microseconds}, {0, microseconds}};
  CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}
