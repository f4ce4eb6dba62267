// A rep instruction faults at each of three pages, and goes on when the handler has opened it.
#include <sys/mman.h>

#include "signals.h"

enum { kPage = 4096, kSize = 4 * kPage };

static char* pages;

HANDLER(open_page) {
  CHECK(registers_of(context)[REG_RCX] == pages + kSize - (char*)registers_of(context)[REG_RDI]);
  CHECK(mprotect((void*)((long)info->si_addr & -kPage), kPage, PROT_READ | PROT_WRITE) == 0);
}

FUNCTION __attribute__((naked)) void fill(__attribute__((unused)) char* bytes) {
  __asm__("mov $16384, %ecx; mov $1, %al; rep stosb; ret");
}

int main(void) {
  handle(SIGSEGV, open_page, 0);
  pages = mmap(NULL, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, kPage, PROT_READ | PROT_WRITE);
  fill(pages);
  for (int i = 0; i < kSize; ++i) CHECK(pages[i] == 1);
}
