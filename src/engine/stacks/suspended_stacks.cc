#include "engine/stacks/suspended_stacks.h"

#include <utility>

namespace callscope::engine {
namespace {

// Less than the guard zone that Go keeps free at the end of its smallest stacks.
constexpr Address kLargestOrdinaryFrame = 512;
constexpr std::size_t kMaxFrames = std::size_t{1} << 25;
constexpr std::size_t kMaxDisplacedFrames = std::size_t{1} << 17;

template <typename Visit>
void for_each_key(std::span<const Frame> frames, const Visit& visit) {
  for (std::size_t index = 1; index < frames.size(); ++index) {
    if (index + 1 == frames.size() || may_be_on_another_stack(frames[index + 1], frames[index])) {
      visit(frames[index].stack_pointer);
    }
  }
}

}  // namespace

bool may_be_on_another_stack(const Frame& inner, const Frame& outer) {
  return outer.stack_pointer - inner.stack_pointer > kLargestOrdinaryFrame;
}

void SuspendedStacks::add(const Frame& bottom, Frames frames) {
  if (frames.empty()) return;
  while (frame_count_ > kMaxFrames) take(by_stack_pointer_.begin());
  const auto stack = std::make_shared<std::vector<Frame>>();
  stack->reserve(frames.size() + 1);
  stack->push_back(bottom);
  stack->insert(stack->end(), frames.begin(), frames.end());
  frame_count_ += stack->size();
  for_each_key(*stack, [&](Address key) {
    const auto replaced = std::exchange(by_stack_pointer_[key], stack);
    if (replaced.use_count() != 1) return;
    frame_count_ -= replaced->size();
    keep_displaced(std::move(*replaced));
  });
}

void SuspendedStacks::keep_displaced(std::vector<Frame> stack) {
  displaced_frame_count_ += stack.size();
  displaced_.push_front(std::move(stack));
  for (; displaced_frame_count_ > kMaxDisplacedFrames; displaced_.pop_back()) {
    displaced_frame_count_ -= displaced_.back().size();
  }
}

std::vector<Frame> SuspendedStacks::take(Index::iterator found) {
  const auto stack = found->second;
  for_each_key(*stack, [&](Address key) {
    const auto filed = by_stack_pointer_.find(key);
    if (filed != by_stack_pointer_.end() && filed->second == stack) by_stack_pointer_.erase(filed);
  });
  frame_count_ -= stack->size();
  return std::move(*stack);
}

std::vector<Frame> SuspendedStacks::take_at(Address stack_pointer, const Test& test) {
  const auto found = by_stack_pointer_.find(stack_pointer);
  return found != by_stack_pointer_.end() && test(*found->second) ? take(found)
                                                                  : std::vector<Frame>{};
}

std::vector<Frame> SuspendedStacks::take_near(Address stack_pointer, const Test& test) {
  // A stack's innermost frame lies below every other place in it.
  auto candidate = by_stack_pointer_.upper_bound(stack_pointer);
  for (int tries = 0; tries < 4 && candidate != by_stack_pointer_.begin(); ++tries) {
    if (test(*(--candidate)->second)) return take(candidate);
  }
  return {};
}

std::vector<Frame> SuspendedStacks::copy_any(const Test& test) const {
  for (const auto& [key, stack] : by_stack_pointer_) {
    if (test(*stack)) return *stack;
  }
  for (const std::vector<Frame>& stack : displaced_) {
    if (test(stack)) return stack;
  }
  return {};
}

}  // namespace callscope::engine
