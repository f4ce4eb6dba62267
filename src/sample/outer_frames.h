// The kernel copies only the top of a stack. The frames beyond it live longest, so they are mostly
// the same a moment later, and were the same at the thread's last sample. Either source is taken
// only where it agrees with the copy.
#pragma once

#include "inspect/live_memory.h"
#include "sample/call_links.h"
#include "sample/task_table.h"
#include "unwind/unwinder.h"

namespace callscope::sample {

// Leaves room for the kernel's frames within the million that a profile's stack may have.
inline constexpr std::size_t kMostSampledFrames = 900'000;

// The node of the frame that called the last frame of `cut`, in a stack that shares the last
// frames of `cut`. Otherwise kNoId. Sets `depth` to the number of frames down to that node.
NodeId find_known_caller(const KnownStack& known, const UnwoundStack& cut,
                         const Architecture& architecture, const TrackedProcess& process,
                         std::size_t& depth);

// Gives each open stack those of the `shared` outer frames of `next` that lie beyond it.
void close_open_stacks(std::vector<OpenStack>& open, const KnownStack& next, std::size_t shared);

class LaterReader {
 public:
  // Makes `cut` whole from the running thread's memory, or leaves its frames as they are.
  // `is_last_resort` says that no other sample would do.
  bool complete(TrackedThread& thread, const Architecture& architecture, bool is_last_resort,
                UnwoundStack& cut);

 private:
  // Nothing if one of the calls from `first_caller` on cannot be.
  std::optional<Doubts> judge_calls(std::span<const UnwoundFrame> frames, std::size_t first_caller);

  LiveMemory memory_;
  CallLinks links_;
};

}  // namespace callscope::sample
