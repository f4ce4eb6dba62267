#include "chain.h"

namespace shapes {

template <typename Number>
struct Box {
  __attribute__((always_inline)) int grow(Number amount) {
    return middle(&size) + amount;  // @grow
  }
  __attribute__((noinline)) int double_up() {
    return grow(size) * 2;  // @double_up
  }
  volatile int size = 0;
};

}  // namespace shapes

int main() { return shapes::Box<int>().double_up() == 0 ? 1 : 0; }
