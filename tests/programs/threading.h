#pragma once

#include <pthread.h>

#include "program.h"

// A thread's function, which may leave its argument unused.
#define THREAD(name) FUNCTION void* name(__attribute__((unused)) void* argument)

static inline pthread_t start(void* (*function)(void*), long argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, function, (void*)argument) == 0);
  return thread;
}

static inline void* join(pthread_t thread) {
  void* result;
  CHECK(pthread_join(thread, &result) == 0);
  return result;
}
