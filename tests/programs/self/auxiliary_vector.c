// The auxiliary vector describes this program, and is the same on the stack and in /proc.
#include <elf.h>
#include <sys/auxv.h>

#include "program.h"

extern const Elf64_Ehdr kOwnHeader __asm__("__ehdr_start");
extern const char kEntry[] __asm__("_start");

int main(void) {
  char** end = environ;
  while (*end != NULL) ++end;
  FILE* file = fopen("/proc/self/auxv", "r");
  for (Elf64_auxv_t *entry = (Elf64_auxv_t*)(end + 1), copy; entry->a_type != AT_NULL; ++entry) {
    CHECK(fread(&copy, sizeof copy, 1, file) == 1);
    CHECK(copy.a_type == entry->a_type && copy.a_un.a_val == entry->a_un.a_val);
  }
  CHECK(getauxval(AT_PHDR) == (unsigned long)&kOwnHeader + kOwnHeader.e_phoff);
  CHECK(getauxval(AT_ENTRY) == (unsigned long)kEntry);
  CHECK(getauxval(AT_SYSINFO_EHDR) != 0 && getauxval(AT_RANDOM) != 0);
  printf("%s %s\n", (char*)getauxval(AT_EXECFN), (char*)getauxval(AT_PLATFORM));
  printf("%lu %lu %lu %lu %d\n", getauxval(AT_PHNUM), getauxval(AT_PAGESZ), getauxval(AT_SECURE),
         getauxval(AT_UID), getauxval(AT_BASE) != 0);
  ticks(1);
}
