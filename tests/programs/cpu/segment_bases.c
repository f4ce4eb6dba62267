// Uses gs for its own data, as Wine does, and reads the base of fs.
#include <asm/prctl.h>
#include <sys/syscall.h>

#include "program.h"

FUNCTION long load_through_gs(void) {
  long value;
  __asm__ volatile("mov %%gs:8, %0" : "=r"(value));
  return value;
}

int main(void) {
  static long data[] = {1, 2};
  void* base;
  CHECK(syscall(SYS_arch_prctl, ARCH_GET_FS, &base) == 0 && base == __builtin_thread_pointer());
  CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0 && base == NULL);
  CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, data) == 0);
  CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0 && base == data);
  for (int i = 0; i < 10; ++i) CHECK(load_through_gs() == 2);
}
