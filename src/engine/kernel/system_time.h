#pragma once

#include <ctime>

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Callgrind's --collect-systime. It calls no library.
class SystemCallTimer {
 public:
  static bool is_wanted(Variant variant) {
    return settings().system_time_unit != 0 && variant.counts();
  }

  explicit SystemCallTimer(Thread& thread)
      : thread_(thread), is_on_(is_wanted(thread.variant)), context_(thread.context()) {
    if (is_on_) started_ = {ticks(CLOCK_MONOTONIC), ticks(CLOCK_THREAD_CPUTIME_ID)};
  }

  // The three counters follow the edge that leaves the block.
  void count(shared::EdgeId leaving) const {
    if (!is_on_) return;
    const std::array<std::uint64_t, 3> amounts{1, ticks(CLOCK_MONOTONIC) - started_[0],
                                               ticks(CLOCK_THREAD_CPUTIME_ID) - started_[1]};
    for (std::size_t index = 0; index < amounts.size(); ++index) {
      // The clock of a forked child starts again.
      const std::uint64_t amount = amounts[index] > INT64_MAX ? 0 : amounts[index];
      thread_.counts.edges[leaving + 1 + index] += amount;
      thread_.counts.event(context_, shared::kSystemCall + index) += amount;
    }
  }

 private:
  static std::uint64_t ticks(clockid_t clock) {
    timespec now{};
    system_call(SYS_clock_gettime, clock, &now);
    return (now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec) / settings().system_time_unit;
  }

  Thread& thread_;
  bool is_on_;
  shared::NodeId context_;
  std::array<std::uint64_t, 2> started_{};
};

}  // namespace callscope::engine
