// One call through the PLT, while its GOT entry is changed and then made unreadable.
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>

#include "program.h"

int library_entry(int value);
extern void* offset_table[] __asm__("_GLOBAL_OFFSET_TABLE_");

enum { kPage = 4096 };

static __thread void* protected_page;
static __thread int faults;

FUNCTION int replacement(int value) { return value * 101; }

FUNCTION int caller(int value) { return 2 * library_entry(value); }

FUNCTION void call_often(int expected) {
  for (int i = 0; i < 10; ++i) CHECK(caller(1) == 2 * expected);
}

// Without the C library, which is reached through the same page.
FUNCTION void protect(long access) {
  long result = 10;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(protected_page), "S"(kPage), "d"(access)
                   : "rcx", "r11", "memory");
}

FUNCTION void on_fault(int number) {
  faults += number == SIGSEGV;
  protect(PROT_READ | PROT_WRITE);
}

static void** entry_of_library_entry(void) {
  void* const bound = dlsym(RTLD_DEFAULT, "library_entry");
  void** entry = offset_table;
  while (*entry != bound) ++entry;
  return entry;
}

int main(void) {
  call_often(4);
  void** const entry = entry_of_library_entry();
  void* const original = *entry;
  *entry = (void*)replacement;
  call_often(101);
  *entry = original;
  call_often(4);

  protected_page = (char*)entry - (unsigned long)entry % kPage;
  signal(SIGSEGV, on_fault);
  protect(PROT_NONE);
  call_often(4);
  CHECK(faults == 1);
}
