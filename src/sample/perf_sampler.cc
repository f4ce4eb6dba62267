#include <sched.h>

#include <queue>
#include <set>

#include "sample/clock.h"
#include "sample/perf_events.h"
#include "sample/switch_tracker.h"

namespace callscope::sample {
namespace {

class PerfSampler : public Sampler {
 public:
  PerfSampler(const SamplingPlan& plan, LiveObjects& objects, Recording& recording)
      : recording_(recording),
        player_(recording,
                [&objects](pid_t tid, const MemoryMapping& mapping, const std::string&) {
                  return objects.describe(tid, mapping);
                }),
        events_(plan, recording, player_) {
    if (plan.wall) {
      switches_.emplace(recording, events_.interval(), plan.command);
      player_.also_charge(switches_->wall_column());
    }
    if (plan.command != 0) {
      events_.attach(plan.command);
      recording.tasks.on_exec(plan.command, plan.command, "");
      return;
    }
    // Mappings are read from /proc only once the kernel reports new ones, so that none is missed.
    if (plan.is_by_cpu()) {
      events_.attach_to_cpus();
      for (const pid_t pid : list_ids("/proc")) recording.tasks.adopt(pid);
    }
    for (const pid_t pid : plan.processes) attach_to_process(pid);
    for (const pid_t tid : plan.threads) {
      attach(process_of_thread(tid), tid);
    }
    events_.set_enabled(true);
    recording.start_time = monotonic_now();
    for (const pid_t tid : attached_) {
      if (switches_) switches_->assume_blocked(tid, recording.start_time);
    }
  }

  [[nodiscard]] std::vector<int> descriptors() override {
    std::vector<int> all;
    for (const RingBuffer& ring : events_.rings()) all.push_back(ring.descriptor());
    return all;
  }

  std::uint64_t collect() override {
    constexpr std::uint64_t kLongestRest = 10 * kMillisecond;
    constexpr std::uint64_t kTimeToTakeSample = 50 * kMicrosecond;
    const std::uint64_t start = monotonic_now();
    const std::uint64_t earlier_cut = recording_.last_cut_time();
    drain();
    // A waiting sample's chances should span some time, however often we wake.
    if (start >= next_retry_) {
      player_.play_waiting(false);
      next_retry_ = start + kMillisecond;
    }
    const std::uint64_t now = monotonic_now();
    const std::uint64_t interval = std::max(events_.interval(), 100 * kMicrosecond);
    std::uint64_t due = now + kLongestRest;
    if (switches_) {
      if (now >= next_look_) {
        switches_->look_at_new_waits();
        next_look_ = now + interval - (now - next_look_) % interval;
      }
      due = std::min(due, next_look_);
    }
    // A deep stack is best read right after its sample. That comes later by the time that we have
    // kept its thread from the CPU.
    if (recording_.last_cut_time() != earlier_cut) {
      const std::uint64_t kept =
          last_sample_ring_ == events_.sample_ring_of(sched_getcpu()) ? now - start : 0;
      const std::uint64_t last = recording_.last_cut_time();
      const std::uint64_t skipped = (std::max(recording_.next_deep_read(), last) - last) / interval;
      next_cut_ = last + (skipped + 1) * interval + kept + kTimeToTakeSample;
    }
    return std::min(
        due, next_cut_ > now ? next_cut_ : now + std::max(now - next_cut_, 2 * kTimeToTakeSample));
  }

  void flush() override {
    drain();
    player_.play_waiting(true);
    if (switches_) switches_->flush(monotonic_now());
  }

  void forget_stacks() override {
    if (switches_) switches_->forget_stacks();
  }

  void stop() override {
    events_.set_enabled(false);
    drain();
    player_.note_total_lost(events_.count_lost_samples());
  }

 private:
  void attach(pid_t pid, pid_t tid) {
    events_.attach(tid);
    attached_.insert(tid);
    if (TrackedThread& thread = recording_.tasks.thread(pid, tid);
        thread.process->space.mappings().empty()) {
      recording_.tasks.reload(thread);
    }
  }

  // A thread that starts meanwhile inherits the events if its creator has them already. The
  // record of its start tells which is the case.
  void attach_to_process(pid_t pid) {
    constexpr int kMostRounds = 4;
    bool has_found_more = true;
    for (int round = 0; has_found_more && round < kMostRounds; ++round) {
      has_found_more = false;
      const std::vector<pid_t> tids = list_threads(pid);
      drain();
      for (const pid_t tid : tids) {
        if (recording_.tasks.find(tid) != nullptr) continue;
        attach(pid, tid);
        has_found_more = true;
      }
    }
  }

  // Plays the records that are there, by time. Whatever caused one of them was written before
  // it, so a second look at the heads is sure to include that.
  void drain() {
    std::vector<RingBuffer>& rings = events_.rings();
    using Front = std::pair<std::uint64_t, std::size_t>;  // A record's time, and its ring.
    std::priority_queue<Front, std::vector<Front>, std::greater<>> fronts;
    const auto offer = [&](std::size_t ring) {
      if (rings[ring].tail() < rings[ring].head())
        fronts.emplace(player_.origin_of(rings[ring].front()).time, ring);
    };
    std::vector<std::uint64_t> goals;
    std::size_t unfinished = 0;
    for (const RingBuffer& ring : rings)
      unfinished += ring.tail() < goals.emplace_back(ring.head()) ? 1 : 0;
    for (std::size_t ring = 0; ring < rings.size(); ++ring) offer(ring);
    while (unfinished > 0) {
      const std::size_t ring = fronts.top().second;
      fronts.pop();
      const PerfRecord record = rings[ring].front();
      if (switches_) switches_->observe(record, player_.origin_of(record));
      player_.play(record);
      if (record.type() == PERF_RECORD_SAMPLE) last_sample_ring_ = ring;
      rings[ring].pop();
      if (rings[ring].tail() == goals[ring]) --unfinished;
      offer(ring);
    }
  }

  Recording& recording_;
  RecordPlayer player_;
  PerfEvents events_;
  std::optional<SwitchTracker> switches_;
  std::set<pid_t> attached_;
  std::uint64_t next_look_ = 0;
  std::uint64_t next_retry_ = 0;
  std::uint64_t next_cut_ = 0;
  std::size_t last_sample_ring_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> start_perf_sampler(const SamplingPlan& plan, LiveObjects& objects,
                                            Recording& recording) {
  return std::make_unique<PerfSampler>(plan, objects, recording);
}

}  // namespace callscope::sample
