// The engine's record of the calls in progress. The program's own stack stays as it is natively.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/runtime/system_call.h"

namespace callscope::engine {

// What a call instruction passes to the code at its target's entry.
struct CallSite {
  Address return_address;
  const std::uint8_t* continuation;  // The translation of the return address.
  std::uint64_t context_key;
  std::int64_t weight;  // To add to the running count, the call included.
  CallSite* next_in_run;
  std::uint32_t block;
};

// One call. A tail call changes the context of the innermost frame and adds none.
struct Frame {
  Address stack_pointer;  // Where the return address lies.
  const CallSite* site;
  std::uint32_t doubled_context;
  std::uint64_t scratch;  // For translated code.
};

// Uncounted code looks up no contexts. It leaves an odd number: one more than twice the edge of the
// frame's last tail call, or of none.
constexpr std::uint32_t unresolved_context(std::uint32_t tail_edge = 0) {
  return 2 * tail_edge + 1;
}
constexpr bool is_unresolved(const Frame& frame) { return frame.doubled_context % 2 != 0; }

// The bottom frame stands for no call, and no return matches it. Its stack pointer is above all
// that its function uses.
Frame bottom_frame(Address stack_pointer = UINT64_MAX, std::uint32_t doubled_context = 0);

// Zeroed memory is a valid empty stack. Translated code holds the top, so these take and return it.
class ShadowStack {
 public:
  Frame* reset(const Frame& bottom) { return assign({&bottom, 1}); }
  // Replaces all frames. The first must be a bottom frame.
  Frame* assign(std::span<const Frame> frames);
  // Makes sure that `top` is below the limit.
  Frame* make_room(Frame* top);

  [[nodiscard]] std::span<Frame> frames(Frame* top) const { return {bottom_, top + 1}; }
  // For another thread, which cannot know the top.
  [[nodiscard]] std::span<const Frame> all_ever_used() const;
  // A few frames past this are safe, because the check follows the push.
  [[nodiscard]] Frame* limit() const { return bottom_ + capacity_ - kSlack; }

 private:
  static constexpr std::size_t kSlack = 8;
  void reserve(std::size_t frames);

  Frame* bottom_;
  std::size_t capacity_;
};

}  // namespace callscope::engine
