// Makes 4^7 different stacks with no recursion: each of seven levels has four functions.
#include "program.h"

#define CALLS(name, next)    \
  FUNCTION void name(void) { \
    next##a();               \
    next##b();               \
    next##c();               \
    next##d();               \
    KEEP_FRAME();            \
  }
#define LEVEL(name, next) \
  CALLS(name##a, next) CALLS(name##b, next) CALLS(name##c, next) CALLS(name##d, next)

FUNCTION void level7a(void) { ticks(1); }
FUNCTION void level7b(void) { ticks(1); }
FUNCTION void level7c(void) { ticks(1); }
FUNCTION void level7d(void) { ticks(1); }
LEVEL(level6, level7)
LEVEL(level5, level6)
LEVEL(level4, level5)
LEVEL(level3, level4)
LEVEL(level2, level3)
LEVEL(level1, level2)
CALLS(root, level1)

int main(void) { root(); }
