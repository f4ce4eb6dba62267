// Usage: many_threads COUNT
// One thread watches the clock, and the others wait 20 frames deep. For each line of input it
// prints the longest time, in microseconds, that the watcher has been kept from running since.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static atomic_long longest_gap;
static pthread_barrier_t started;

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void watch(void) {
  for (long last = now();;) {
    const long gap = now() - last;
    if (gap > longest_gap) longest_gap = gap;
    last += gap;
  }
}

__attribute__((noipa)) static void descend(int depth, void* is_watcher) {
  if (depth > 0) {
    descend(depth - 1, is_watcher);
  } else {
    pthread_barrier_wait(&started);
    is_watcher ? watch() : (void)pause();
  }
  __asm__ volatile("" ::: "memory");
}

static void* run(void* is_watcher) {
  descend(20, is_watcher);
  return NULL;
}

int main(int argc, char** argv) {
  const int count = argc == 2 ? atoi(argv[1]) : 2;
  pthread_attr_t small;
  pthread_t thread;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 17);  // Keeps the core small.
  pthread_barrier_init(&started, NULL, count);
  for (int number = 1; number < count; ++number) {
    pthread_create(&thread, &small, run, number == 1 ? &thread : NULL);
  }
  pthread_barrier_wait(&started);
  while (getchar() != EOF) {
    printf("%ld\n", atomic_exchange(&longest_gap, 0));
    fflush(stdout);
  }
  return 0;
}
