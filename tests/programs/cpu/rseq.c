// Exits with the error that registering a restartable sequence gives.
#include <errno.h>
#include <sys/syscall.h>

#include "program.h"

int main(void) {
  static char area[32] __attribute__((aligned(32)));
  return syscall(SYS_rseq, area, sizeof area, 0, 0) == 0 ? 0 : errno;
}
