// A hundred Boost.Context fibers yield from within a call, by jumps and not by returns.
#include <boost/context/fiber.hpp>
#include <vector>

#include "program.h"

using boost::context::fiber;

FUNCTION void yield(fiber& scheduler) {
  scheduler = std::move(scheduler).resume();
  ticks(1);
}

FUNCTION void body(fiber& scheduler) {
  for (int i = 0; i < 5; ++i) yield(scheduler);
  ticks(2);
}

FUNCTION void resume(fiber& other) {
  other = std::move(other).resume();
  ticks(3);
}

int main() {
  std::vector<fiber> fibers;
  for (int i = 0; i < 100; ++i) {
    fibers.emplace_back([](fiber&& scheduler) {
      body(scheduler);
      return std::move(scheduler);
    });
  }
  for (int round = 0; round < 6; ++round) {
    for (fiber& one : fibers) resume(one);
  }
}
