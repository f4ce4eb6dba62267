// Unknown calls, bad pointers, the registers that syscall writes, and the vDSO.
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>

#include "program.h"

FUNCTION void read_clock(void) {
  struct timespec now;
  CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
}

int main(void) {
  CHECK(syscall(9999, 1, 2, 3) == -1 && errno == ENOSYS);
  CHECK(syscall(SYS_rt_sigaction, 10, 0x1230, NULL, 8) == -1 && errno == EFAULT);
  CHECK(syscall(SYS_rt_sigprocmask, 0, 0x1230, NULL, 8) == -1 && errno == EFAULT);
  CHECK(syscall(SYS_sigaltstack, 0x1230, NULL) == -1 && errno == EFAULT);
  CHECK(syscall(SYS_readlink, 0x1230, 0x1230, 10) == -1 && errno == EFAULT);
  CHECK(syscall(SYS_openat, 0, 0x1230, 0) == -1 && errno == EFAULT);

  long result = SYS_getpid, left_in_rcx, next_instruction;
  __asm__ volatile("syscall; 1: lea 1b(%%rip), %2"
                   : "+a"(result), "=c"(left_in_rcx), "=r"(next_instruction)
                   :
                   : "r11");
  CHECK(result == getpid() && left_in_rcx == next_instruction);
  for (int i = 0; i < 10; ++i) read_clock();
}
