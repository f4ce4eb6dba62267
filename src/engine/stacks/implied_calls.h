// Calls that the engine makes on the program's behalf. All of this needs the engine's lock, and a
// thread whose counts are settled.
#pragma once

#include "engine/stacks/context_tree.h"

namespace callscope::engine {

// One instruction of a block.
struct Site {
  BlockId block = kNone;
  std::uint16_t index = 0;
};
Site end_of(BlockId block);

// Counts a call from the context `caller`, and makes its context that of the innermost frame.
void imply_call(Thread& thread, NodeId caller, Site site, Address target, CallStyle style);
// Pushes a frame first.
void imply_frame(Thread& thread, const CallSite& call, Site site, Address stack_pointer,
                 Address target);

// Finds the contexts of the frames that uncounted code pushed. They hold what a backtrace would
// show, without the functions that left by a tail call.
void resolve_frames(Thread& thread);

// The part after the name of the function of `context`, as in Variant.
EdgeId name_suffix_of(NodeId context);

}  // namespace callscope::engine
