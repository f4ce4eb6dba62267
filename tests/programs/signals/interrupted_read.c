// Timer signals cut into a blocked read, which fails or, under SA_RESTART, goes on.
#include <errno.h>

#include "signals.h"

static int ends[2];
static volatile int signals_until_data;

HANDLER(on_alarm) {
  if (--signals_until_data == 0) CHECK(write(ends[1], "x", 1) == 1);
}

// Four instructions.
FUNCTION __attribute__((naked)) long read_byte(__attribute__((unused)) int descriptor,
                                               __attribute__((unused)) char* byte) {
  __asm__("xor %eax, %eax; mov $1, %edx; syscall; ret");
}

int main(void) {
  char byte;
  CHECK(pipe(ends) == 0);
  handle(SIGALRM, on_alarm, 0);
  repeat_alarm(2000);
  CHECK(read_byte(ends[0], &byte) == -EINTR);
  handle(SIGALRM, on_alarm, SA_RESTART);
  signals_until_data = 5;
  CHECK(read_byte(ends[0], &byte) == 1);
  // SA_RESTART never restarts a sleep.
  CHECK(sleep(1000) > 0);
  repeat_alarm(0);
}
