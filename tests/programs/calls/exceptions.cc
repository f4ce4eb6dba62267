// An exception passes a destructor, is thrown again, and is caught two frames further out.
#include <stdexcept>

#include "program.h"

struct Guard {
  __attribute__((always_inline)) ~Guard() { tick(); }
};

FUNCTION void thrower() { throw std::runtime_error("thrown"); }

FUNCTION void cleans_up() {
  const Guard guard;
  thrower();
}

FUNCTION void rethrows() {
  try {
    cleans_up();
  } catch (...) {
    ticks(2);
    throw;
  }
}

FUNCTION void catcher() {
  try {
    rethrows();
  } catch (const std::runtime_error& error) {
    ticks(3);
    puts(error.what());
  }
}

int main() {
  for (int i = 0; i < 10; ++i) catcher();
  ticks(4);
}
