// Waits in a signal handler after each instruction of stepped(), until a byte arrives on its input.
#include "unwind/portable.h"

FUNCTION void on_step(int number) {
  say("step\n");
  if (read(STDIN_FILENO, &number, 1) != 1) _exit(0);
}

FUNCTION int leaf(int number) { return number + 1; }

FUNCTION int framed(int number) {
  volatile int kept = leaf(number);
  return kept * leaf(number) + getppid();
}

FUNCTION int stepped(int number) {
  enum { kTrapFlag = 0x100 };
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | kTrapFlag);
  const int result = framed(number);
  _exit(result == 0);
}

int main(int argc, char** argv) {
  handle(SIGTRAP, on_step, 0);
  return stepped(argc) + (argv == NULL);
}
