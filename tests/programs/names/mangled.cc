// Functions whose names need demangling.
#include "program.h"

namespace shapes {

struct Circle {
  __attribute__((noipa)) void draw(int times) const { ticks(times); }
  __attribute__((noipa)) void draw(double times) const { ticks(static_cast<long>(times)); }
};

template <typename Shape>
__attribute__((noipa)) void render(const Shape& shape) {
  shape.draw(2);
  shape.draw(3.0);
}

}  // namespace shapes

int main() { shapes::render(shapes::Circle{}); }
