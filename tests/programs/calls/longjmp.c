// longjmp out of three frames, after which the callers must be right again.
#include <setjmp.h>

#include "program.h"

static jmp_buf landing;

FUNCTION void jumper(void) {
  tick();
  longjmp(landing, 1);
}

FUNCTION void descend(int depth) {
  if (depth == 0) jumper();
  if (depth > 0) descend(depth - 1);
  KEEP_FRAME();
}

FUNCTION void catcher(void) {
  if (setjmp(landing) == 0) descend(1);
  ticks(2);
}

int main(void) {
  for (int i = 0; i < 100; ++i) catcher();
  ticks(3);
}
