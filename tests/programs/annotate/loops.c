// Each loop's line ends in a mark, by which the tests find it.
#include <stdlib.h>

#include "scale.h"

static volatile int sink;

__attribute__((noipa)) static void grid(int rows, int columns) {
  for (int row = 0; row < rows; ++row) {                // @rows
    for (int column = 0; column < columns; ++column) {  // @columns
      sink = scale(sink);                               // @scale
    }
  }
}

// Its loop starts with a call through the PLT, whose stub costs instructions too.
__attribute__((noipa)) static void draw(int times) {
  srand(1);
  do {
    sink = rand();        // @rand
  } while (--times > 0);  // @draw
}

int main(int argc, char** argv) {
  const int size = argc > 1 ? atoi(argv[1]) : 7;
  grid(5, size);
  grid(3, size);
  draw(11);
  draw(2);
  return 0;
}
