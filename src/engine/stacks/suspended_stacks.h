// The shadow stacks of coroutines that are not running. Any thread may resume any of them.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/stacks/shadow_stack.h"

namespace callscope::engine {

// Whether `inner` may lie on another stack than the frame that called it. A large frame looks the
// same, which does no harm.
bool may_be_on_another_stack(const Frame& inner, const Frame& outer);

class SuspendedStacks {
 public:
  using Frames = std::span<const Frame>;
  using Test = std::function<bool(Frames)>;

  // A stack is filed under each frame at which it may have been left for another stack. It
  // replaces whatever was filed there, so finished coroutines go when their memory is reused.
  void add(const Frame& bottom, Frames frames);

  // Each removes and returns a stack that passes the test, or returns nothing.
  std::vector<Frame> take_at(Address stack_pointer, const Test& test);
  std::vector<Frame> take_near(Address stack_pointer, const Test& test);
  // For a stack whose place another has taken. It may only have been moved, and not be finished.
  void keep_displaced(std::vector<Frame> stack);
  // Stacks with the same calls cannot be told apart once moved, so this one only copies.
  [[nodiscard]] std::vector<Frame> copy_any(const Test& test) const;

 private:
  using Index = std::map<Address, std::shared_ptr<std::vector<Frame>>>;

  std::vector<Frame> take(Index::iterator found);

  Index by_stack_pointer_;
  std::size_t frame_count_ = 0;
  std::deque<std::vector<Frame>> displaced_;  // The latest first.
  std::size_t displaced_frame_count_ = 0;
};

}  // namespace callscope::engine
