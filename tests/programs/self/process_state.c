// Prints its limits and signal state, and checks that its heap, stack and threads are its own.
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "program.h"

FUNCTION void print_lines(const char* path, const char* prefix) {
  FILE* file = fopen(path, "r");
  for (char line[4096]; fgets(line, sizeof line, file) != NULL;) {
    if (strncmp(line, prefix, strlen(prefix)) == 0) fputs(line, stdout);
  }
}

static void check_heap(void) {
  const long size = 64 << 20;
  char* start = sbrk(size);
  CHECK(start != (char*)-1 && sbrk(0) == start + size);
  start[size - 1] = 1;
  CHECK(brk(start) == 0 && sbrk(size) == start && start[size - 1] == 0);
}

static void check_stack(void) {
  pthread_attr_t attributes;
  char* low;
  size_t size;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, (void**)&low, &size);
  CHECK((char*)&size > low + (1 << 20) && (char*)&size < low + size);
}

int main(void) {
  check_heap();
  check_stack();
  print_lines("/proc/self/limits", "");
  print_lines("/proc/self/status", "Threads");
  print_lines("/proc/self/status", "Umask");
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number < 32; ++number) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    printf("%d %p %d\n", number, (void*)action.sa_handler, sigismember(&blocked, number));
  }
  stack_t alternate;
  CHECK(sigaltstack(NULL, &alternate) == 0 && alternate.ss_flags == SS_DISABLE);
}
