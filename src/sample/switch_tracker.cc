#include "sample/switch_tracker.h"

#include "sample/clock.h"

namespace callscope::sample {

void SwitchTracker::assume_blocked(pid_t tid, std::uint64_t time) {
  waits_[tid].since = time;
  to_look_at_.insert(tid);
}

void SwitchTracker::end_wait(pid_t tid, Wait& wait, std::uint64_t time) {
  constexpr std::uint64_t kLongestShortWait = 16;  // In intervals.
  const std::uint64_t since = std::exchange(wait.since, 0);
  TrackedThread* thread = recording_.tasks.find(tid);
  if (since == 0 || time <= since || thread == nullptr) return;
  const std::uint64_t duration = time - since;
  if (wait.is_preempted) {
    wall_.charge(*thread, recording_.book(*thread, thread->last_sample, Marker::kWaitingForCpu),
                 time, duration);
  } else if (wait.seen_at >= since && wait.seen_at <= time) {
    wall_.charge(*thread, wait.stack, time, duration + std::exchange(wait.unseen, 0));
  } else if (duration <= kLongestShortWait * interval_) {
    wait.unseen += duration;
  } else {
    wall_.charge(*thread, recording_.book(*thread, {}, Marker::kUnseenWait), time, duration);
  }
}

void SwitchTracker::settle_unseen(pid_t tid, Wait& wait, std::uint64_t time) {
  TrackedThread* thread = recording_.tasks.find(tid);
  if (wait.unseen == 0 || thread == nullptr) return;
  wall_.charge(*thread,
               wait.seen_at != 0 ? wait.stack : recording_.book(*thread, {}, Marker::kUnseenWait),
               time, std::exchange(wait.unseen, 0));
}

void SwitchTracker::observe(const PerfRecord& record, const RecordOrigin& origin) {
  const pid_t tid = origin.tid;
  const bool is_exec =
      record.type() == PERF_RECORD_COMM && (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0;
  if (record.type() == PERF_RECORD_EXIT || is_exec) {
    settle_unseen(tid, waits_[tid], origin.time);
    waits_.erase(tid);
    wall_.forget(tid);
  } else if (record.type() == PERF_RECORD_SAMPLE) {
    waits_[tid].since = 0;
  } else if (record.type() == PERF_RECORD_SWITCH) {
    if (recording_.tasks.thread(origin.pid, tid).ended_at != 0) return;
    Wait& wait = waits_[tid];
    if ((record.misc() & PERF_RECORD_MISC_SWITCH_OUT) == 0) return end_wait(tid, wait, origin.time);
    wait.since = origin.time;
    wait.is_preempted = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
    if (!wait.is_preempted) to_look_at_.insert(tid);
  }
}

void SwitchTracker::look_at_new_waits() {
  absl::erase_if(to_look_at_, [this](pid_t tid) {
    const auto wait = waits_.find(tid);
    TrackedThread* thread = recording_.tasks.find(tid);
    if (wait == waits_.end() || thread == nullptr || wait->second.since == 0 ||
        wait->second.is_preempted)
      return true;
    const std::uint64_t now = monotonic_now();
    const std::optional<BookedStack> stack = wall_.look_at(*thread);
    if (!stack) return now > wait->second.since + kSecond && now > recording_.start_time + kSecond;
    wait->second.stack = *stack;
    wait->second.seen_at = now;
    return true;
  });
}

void SwitchTracker::flush(std::uint64_t time) {
  for (auto& [tid, wait] : waits_) {
    if (wait.since != 0) {
      end_wait(tid, wait, time);
      wait.since = time;
    }
    settle_unseen(tid, wait, time);
  }
}

void SwitchTracker::forget_stacks() {
  for (auto& [tid, wait] : waits_) {
    wait.seen_at = 0;
    to_look_at_.insert(tid);
  }
}

}  // namespace callscope::sample
