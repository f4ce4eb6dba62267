// even() and odd() call each other as deep as the argument says, then work on the way back.
#include "program.h"

FUNCTION void odd(long depth);

FUNCTION void even(long depth) {
  if (depth > 0) odd(depth - 1);
  ticks(1);
}

FUNCTION void odd(long depth) {
  even(depth - 1);
  spin(10);
  KEEP_FRAME();
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  even(atol(argv[1]));
  ticks(1);
}
