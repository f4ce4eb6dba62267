#include "profile/stack_adder.h"

#include "support/error.h"

namespace callscope {

ContextId StackAdder::push(LocationId location, FrameMethod method) {
  constexpr std::size_t kMostFrames = 1'000'000;
  if (frames_.size() == kMostFrames) {
    throw Error("a stack is past the limit of 1,000,000 frames. Shorten it.");
  }
  totals_.resize(profile_.events.size());
  times_on_stack_.resize(profile_.functions.size());
  const FunctionId function = profile_.locations[location].function;
  const bool is_recursive = times_on_stack_[function]++ > 0;
  Frame frame{location, kNoId, kNoId};
  frame.context =
      assembler_.context(frames_.empty() ? kNoId : frames_.back().context, function, method);
  if (!frames_.empty()) {
    const std::uint32_t edge = assembler_.call_row(frames_.back().location, function);
    if (!is_recursive) frame.paying_edge = edge;
  }
  frames_.push_back(frame);
  for (const std::uint64_t total : totals_) totals_at_entry_.push_back(total);
  return frame.context;
}

void StackAdder::add(std::span<const std::uint64_t> costs) {
  const std::uint32_t row = assembler_.self_row(frames_.back().location);
  Thread& thread = assembler_.thread();
  for (std::size_t event = 0; event < costs.size(); ++event) {
    add_checked(totals_[event], costs[event]);
    thread.self.costs[event][row] += costs[event];
    thread.contexts.costs[event][frames_.back().context] += costs[event];
  }
}

void StackAdder::truncate(std::size_t depth) {
  for (; frames_.size() > depth; frames_.pop_back()) {
    const Frame& frame = frames_.back();
    --times_on_stack_[profile_.locations[frame.location].function];
    for (std::size_t event = totals_.size(); event-- > 0; totals_at_entry_.pop_back()) {
      if (frame.paying_edge == kNoId) continue;
      assembler_.thread().calls.costs[event][frame.paying_edge] +=
          totals_[event] - totals_at_entry_.back();
    }
  }
}

}  // namespace callscope
