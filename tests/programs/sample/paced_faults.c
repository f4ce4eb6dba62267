// Takes a page fault in touch() every millisecond until its input ends, and says how many.
#include <poll.h>
#include <sys/mman.h>

#include "program.h"

FUNCTION void touch(volatile char* page) { *page = 1; }

int main(void) {
  enum { kPageBytes = 4096 };
  char* page = mmap(NULL, kPageBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  long faults = 0;
  for (; poll(&input, 1, 1) == 0; ++faults) {
    touch(page);
    madvise(page, kPageBytes, MADV_DONTNEED);
  }
  printf("%ld\n", faults);
  return 0;
}
