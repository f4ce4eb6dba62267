#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/assembler.h"

namespace callscope {

// Books the costs of whole stacks by location, by context and by call edge, in the assembler's
// current thread. Neighbouring stacks share most of their frames, so it keeps one stack, and a
// frame's edge is charged only when the frame is left.
class StackAdder {
 public:
  StackAdder(Profile& profile, ProfileAssembler& assembler)
      : profile_(profile), assembler_(assembler) {}

  [[nodiscard]] std::size_t depth() const { return frames_.size(); }
  [[nodiscard]] LocationId location_at(std::size_t depth) const { return frames_[depth].location; }

  // Adds an inner frame, whose caller was found by `method`. Throws Error past the limit of depth.
  ContextId push(LocationId location, FrameMethod method = FrameMethod::kTables);
  // One cost for each event, for the stack as it stands. It must not be empty.
  void add(std::span<const std::uint64_t> costs);
  // Call it with 0 before the thread changes, and at the end.
  void truncate(std::size_t depth);

 private:
  struct Frame {
    LocationId location;
    ContextId context;
    std::uint32_t paying_edge;  // None unless a call put the function on the stack.
  };

  Profile& profile_;
  ProfileAssembler& assembler_;
  std::vector<Frame> frames_;
  std::vector<std::uint64_t> totals_;           // By event.
  std::vector<std::uint64_t> totals_at_entry_;  // By frame, and then by event.
  std::vector<std::uint32_t> times_on_stack_;   // By function.
};

}  // namespace callscope
