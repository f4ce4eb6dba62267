// What --wall adds, whether perf events or the timer tell when threads wait.
#pragma once

#include "sample/recording.h"

namespace callscope::sample {

class WallTime {
 public:
  // Adds its columns to `recording`. One sample stands for `interval`.
  WallTime(Recording& recording, std::uint64_t interval, pid_t own_child);

  [[nodiscard]] std::uint32_t wall_column() const { return wall_column_; }

  // The stack of a thread that is blocked right now.
  std::optional<BookedStack> look_at(TrackedThread& thread);
  // Books `duration` off the CPUs, up to `time`.
  void charge(TrackedThread& thread, const BookedStack& stack, std::uint64_t time,
              std::uint64_t duration);
  void forget(pid_t tid) { threads_.erase(tid); }

 private:
  struct ThreadState {
    std::uint64_t part_of_sample = 0;
    // From the one stop at each place where /proc shows too few registers.
    absl::flat_hash_map<std::uint64_t, Registers> registers_at;
  };

  ThreadState& state_of(pid_t tid);
  void unwind(const TrackedThread& thread, const Architecture& architecture,
              const Registers& registers);

  Recording& recording_;
  std::uint64_t interval_;
  pid_t own_child_;
  std::uint32_t off_cpu_column_;
  std::uint32_t wall_column_;
  absl::flat_hash_map<pid_t, ThreadState> threads_;
  LiveMemory memory_;
  UnwoundStack stack_;
};

}  // namespace callscope::sample
