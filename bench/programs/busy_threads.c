// Starts the given number of threads, which all do the same work in the same functions.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { kMaxThreads = 256, kValues = 4096, kRounds = 4000 };

static int compare(const void* left, const void* right) {
  return *(const int*)left - *(const int*)right;
}

static void* sort_repeatedly(void* result) {
  int values[kValues];
  unsigned seed = 1;
  long sum = 0;
  for (int round = 0; round < kRounds; ++round) {
    for (int i = 0; i < kValues; ++i) values[i] = rand_r(&seed);
    qsort(values, kValues, sizeof *values, compare);
    sum += values[kValues / 2];
  }
  *(long*)result = sum;
  return NULL;
}

int main(int argc, char** argv) {
  const int count = argc == 2 ? atoi(argv[1]) : 0;
  if (count < 1 || count > kMaxThreads) return 2;
  pthread_t threads[kMaxThreads];
  long sums[kMaxThreads];
  for (int i = 0; i < count; ++i) pthread_create(&threads[i], NULL, sort_repeatedly, &sums[i]);
  for (int i = 0; i < count; ++i) {
    pthread_join(threads[i], NULL);
    printf("%ld\n", sums[i]);
  }
}
