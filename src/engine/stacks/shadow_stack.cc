#include "engine/stacks/shadow_stack.h"

#include <algorithm>
#include <cstdlib>

#include "engine/runtime/failure.h"

namespace callscope::engine {
namespace {

constexpr std::size_t kFirstCapacity = 256;
const CallSite kNoCall{};

}  // namespace

void ShadowStack::reserve(std::size_t frames) {
  if (frames + 2 * kSlack <= capacity_) return;
  const std::size_t before = capacity_;
  capacity_ = std::max(kFirstCapacity, 2 * (frames + 2 * kSlack));
  bottom_ = static_cast<Frame*>(std::realloc(bottom_, capacity_ * sizeof(Frame)));
  if (bottom_ == nullptr) fail("out of memory for the shadow stack");
  std::fill(bottom_ + before, bottom_ + capacity_, Frame{});
}

Frame bottom_frame(Address stack_pointer, std::uint32_t doubled_context) {
  return {stack_pointer, &kNoCall, doubled_context, 0};
}

Frame* ShadowStack::assign(std::span<const Frame> frames) {
  reserve(frames.size());
  return std::ranges::copy(frames, bottom_).out - 1;
}

std::span<const Frame> ShadowStack::all_ever_used() const {
  return {bottom_, std::partition_point(bottom_, bottom_ + capacity_,
                                        [](const Frame& frame) { return frame.site != nullptr; })};
}

Frame* ShadowStack::make_room(Frame* top) {
  const std::ptrdiff_t depth = top - bottom_;
  reserve(depth + 1);
  return bottom_ + depth;
}

}  // namespace callscope::engine
