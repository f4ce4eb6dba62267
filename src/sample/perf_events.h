#pragma once

#include "sample/record_player.h"
#include "sample/ring_buffer.h"
#include "sample/sampler.h"

namespace callscope::sample {

// The open events of a plan. Each CPU has a large buffer for samples, and a small one for
// mappings and processes, which is read at once: a binary must be opened before it is gone.
class PerfEvents {
 public:
  // Tells `player` of each event, and adds their columns to `recording`. Throws Error.
  PerfEvents(const SamplingPlan& plan, Recording& recording, RecordPlayer& player);

  // Does nothing for a thread that has ended.
  void attach(pid_t tid);
  void attach_to_cpus();
  void set_enabled(bool is_enabled);

  [[nodiscard]] std::vector<RingBuffer>& rings() { return rings_; }
  [[nodiscard]] std::size_t sample_ring_of(int cpu) const {
    return 2 * (std::find(cpus_.begin(), cpus_.end(), cpu) - cpus_.begin()) + 1;
  }
  // The usual time between a thread's samples.
  [[nodiscard]] std::uint64_t interval() const { return interval_; }
  // All losses so far, with those that no record has told of yet. 0 before Linux 6.0.
  [[nodiscard]] std::uint64_t count_lost_samples() const;

 private:
  struct Source {
    NamedEvent event;
    std::size_t index = 0;  // In the player.
    bool takes_samples = true;
  };

  void open_rings(std::uint64_t frequency);
  [[nodiscard]] NamedEvent with_sampling(NamedEvent event, std::uint64_t frequency) const;
  bool adapt_to_kernel(NamedEvent& event) const;
  void open_all(int pid, unsigned long flags);
  [[noreturn]] void refuse(const NamedEvent& event, int pid, int error) const;

  const SamplingPlan& plan_;
  RecordPlayer& player_;
  std::vector<int> cpus_;
  std::vector<RingBuffer> rings_;  // For each CPU the small one, and then the large one.
  std::size_t copied_stack_bytes_ = 0;
  std::uint64_t interval_ = 0;
  std::vector<Source> sources_;
  std::vector<FileDescriptor> sampling_events_;
  std::vector<FileDescriptor> side_events_;
};

}  // namespace callscope::sample
