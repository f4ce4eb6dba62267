// The kernel's records of context switches give the exact length of each wait, but no stack. So at
// each tick we look at the threads that have blocked since the last. A wait too short to be seen
// goes to the thread's next one that is seen, which makes those looks a fair sample.
#pragma once

#include "sample/perf_records.h"
#include "sample/wall_time.h"

namespace callscope::sample {

class SwitchTracker {
 public:
  SwitchTracker(Recording& recording, std::uint64_t interval, pid_t own_child)
      : recording_(recording), interval_(interval), wall_(recording, interval, own_child) {}

  [[nodiscard]] std::uint32_t wall_column() const { return wall_.wall_column(); }

  // For a thread that was there before the recording, and may never switch.
  void assume_blocked(pid_t tid, std::uint64_t time);
  // Call it before the record is played.
  void observe(const PerfRecord& record, const RecordOrigin& origin);
  void look_at_new_waits();
  void flush(std::uint64_t time);
  void forget_stacks();

 private:
  struct Wait {
    std::uint64_t since = 0;  // 0 while the thread runs.
    bool is_preempted = false;
    std::uint64_t unseen = 0;  // The length of earlier short waits.
    std::uint64_t seen_at = 0;
    BookedStack stack;  // From the last look.
  };

  void end_wait(pid_t tid, Wait& wait, std::uint64_t time);
  void settle_unseen(pid_t tid, Wait& wait, std::uint64_t time);

  Recording& recording_;
  std::uint64_t interval_;
  WallTime wall_;
  absl::flat_hash_map<pid_t, Wait> waits_;
  absl::flat_hash_set<pid_t> to_look_at_;
};

}  // namespace callscope::sample
