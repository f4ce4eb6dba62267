// Something for each view: classes, a cycle, nested loops, inlined code and a second thread.
// The first argument is the number of orders, and the second that of the columns of a shelf.
#include <pthread.h>

#include <cstdlib>

namespace {
volatile int sink;
}  // namespace

__attribute__((noipa)) void weigh() { sink = sink + 1; }

__attribute__((always_inline)) inline void wrap() {
  weigh();
  sink = sink * 3;  // </script><b id="injected">
}

struct Shelf {
  __attribute__((noipa)) static void scan(int rows, int columns) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        sink = sink ^ column;
      }
    }
  }

  __attribute__((noipa)) static void pack() { wrap(); }
};

void answer(int depth);

__attribute__((noipa)) void ask(int depth) {
  if (depth > 0) answer(depth - 1);
  sink = depth;
}

__attribute__((noipa)) void answer(int depth) {
  ask(depth);
  sink = depth;
}

__attribute__((noipa)) void* restock(void* columns) {
  Shelf::scan(3, *static_cast<int*>(columns));
  return nullptr;
}

int main(int /*argc*/, char** argv) {
  int columns = std::atoi(argv[2]);
  pthread_t thread{};
  pthread_create(&thread, nullptr, restock, &columns);
  pthread_join(thread, nullptr);
  for (int order = std::atoi(argv[1]); order > 0; --order) {
    Shelf::scan(5, columns);
    Shelf::pack();
  }
  ask(4);
  return 0;
}
