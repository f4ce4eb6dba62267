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

// The frame that called the last frame of a cut stack.
struct KnownCaller {
  NodeId node;
  std::size_t depth;  // The number of frames down to it.
};

// Finds it in one of the thread's known stacks that shares the last frames of `cut`.
std::optional<KnownCaller> find_known_caller(const TrackedThread& thread,
                                             const Architecture& architecture,
                                             const UnwoundStack& cut);

// Gives each open stack those of the `shared` outer frames of `next` that lie beyond it.
void close_open_stacks(std::vector<OpenStack>& open, const KnownStack& next, std::size_t shared);

class LaterReader {
 public:
  // Makes `cut` whole from the running thread's memory. Failing that, it adds only the frames whose
  // calls are proved: a stack that has returned is overwritten from its outer end.
  // `is_last_resort` says that no other sample would do.
  bool complete(TrackedThread& thread, const Architecture& architecture, bool is_last_resort,
                UnwoundStack& cut);

 private:
  // Nothing if one of the calls from `first_caller` on cannot be.
  std::optional<Doubts> judge_calls(const TrackedThread& thread, const Architecture& architecture,
                                    std::span<const UnwoundFrame> frames, std::size_t first_caller);
  bool has_proved_caller(const TrackedThread& thread, const Architecture& architecture,
                         const UnwoundFrame& callee, std::uint64_t frame_address);

  LiveMemory memory_;
  CallLinks links_;
};

}  // namespace callscope::sample
