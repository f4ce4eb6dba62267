#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sample/event_names.h"
#include "sample/recording.h"

namespace callscope::sample {

// What to sample, and how often.
struct SamplingPlan {
  pid_t command = 0;  // A child that has not run its program yet.
  std::vector<pid_t> processes;
  std::vector<pid_t> threads;
  bool whole_machine = false;
  std::string cgroup;
  std::vector<int> cpus;  // Empty for all.

  std::vector<NamedEvent> events;  // Empty for the default.
  std::uint64_t frequency = 0;     // Either or both may be 0.
  std::uint64_t period = 0;
  bool wall = false;

  [[nodiscard]] bool is_by_cpu() const { return whole_machine || !cgroup.empty(); }
};

// Fills a Recording, from its construction on.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // They become readable when collect() is due early.
  [[nodiscard]] virtual std::vector<int> descriptors() { return {}; }
  // Returns the time at which it is due again.
  virtual std::uint64_t collect() = 0;
  // Books all that is still open, before a profile is made.
  virtual void flush() = 0;
  // Call it after Recording::restart().
  virtual void forget_stacks() = 0;
  virtual void stop() {}
};

// perf events are not to be had at all.
class PerfForbidden : public Error {
 public:
  using Error::Error;
};

// Both throw Error.
std::unique_ptr<Sampler> start_perf_sampler(const SamplingPlan& plan, LiveObjects& objects,
                                            Recording& recording);
std::unique_ptr<Sampler> start_timer_sampler(const SamplingPlan& plan, Recording& recording);

// A list such as "0,2-3". Empty if it is none.
std::vector<int> parse_number_list(std::string_view list, bool may_have_ranges);

}  // namespace callscope::sample
