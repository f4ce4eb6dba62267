#include "cli/sampling_options.h"

#include <charconv>

#include "cli/debug_search_options.h"
#include "sample/clock.h"

namespace callscope {
namespace {

void add_list_option(OptionParser& parser, std::string names, std::string placeholder,
                     std::vector<int>& target, std::string help) {
  const bool is_cpus = placeholder == "CPUS";
  const auto take = [&target, is_cpus](const std::string& text) {
    const std::vector<int> numbers = sample::parse_number_list(text, is_cpus);
    if (numbers.empty()) throw UsageError("a list such as {}", is_cpus ? "0,2-3" : "123,456");
    target.insert(target.end(), numbers.begin(), numbers.end());
  };
  parser.custom(std::move(names), std::move(placeholder), take, std::move(help));
}

void add_rate_option(OptionParser& parser, std::string names, std::string placeholder,
                     std::uint64_t most, std::uint64_t& target, std::string help) {
  const auto take = [&target, most](const std::string& text) {
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, target).ptr != end || target == 0 || target > most) {
      throw UsageError("a whole number from 1 to {}", most);
    }
  };
  parser.custom(std::move(names), std::move(placeholder), take, std::move(help));
}

}  // namespace

void add_seconds_option(OptionParser& parser, std::string names, std::uint64_t& target,
                        std::string help) {
  const auto take = [&target](const std::string& text) {
    double seconds = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, seconds).ptr != end ||
        !(seconds >= 0.001 && seconds < 1e9)) {
      throw UsageError("a number of seconds from 0.001 up");
    }
    target = static_cast<std::uint64_t>(seconds * sample::kSecond);
  };
  parser.custom(std::move(names), "SECONDS", take, std::move(help));
}

void add_sampling_options(OptionParser& parser, sample::SessionOptions& options) {
  sample::SamplingPlan& plan = options.plan;
  const auto take_events = [&plan](const std::string& list) {
    try {
      for (sample::NamedEvent& event : sample::parse_events(list))
        plan.events.push_back(std::move(event));
    } catch (const Error& error) {
      throw Error("{}.", error.what());
    }
  };
  add_list_option(parser, "-p,--pid", "PID", plan.processes,
                  "Sample these processes, and those that they start");
  add_list_option(parser, "-t,--tid", "TID", plan.threads, "Sample only these threads");
  parser.flag("-a,--all-cpus", plan.whole_machine, "Sample the whole machine");
  parser.text("--cgroup", "PATH", plan.cgroup, "Sample the processes of this cgroup");
  add_list_option(parser, "-C,--cpu", "CPUS", plan.cpus,
                  "Sample only on these CPUs. Alone, it implies -a");
  parser.custom("-e,--event", "EVENT", take_events,
                "Sample these events, by perf's names, not cycles or the CPU clock");
  add_rate_option(parser, "-F,--freq", "HZ", 1'000'000, plan.frequency,
                  "Take this many samples a second, not 499");
  add_rate_option(parser, "-c,--count", "PERIOD", std::uint64_t{1} << 62U, plan.period,
                  "Take a sample after this many events");
  parser.flag("--wall", plan.wall, "Sample blocked time too, with the stack that waited");
  parser.flag("--exact-frames", options.recording.exact_frames,
              "Keep only the frames that unwind tables prove");
  add_debug_search_options(parser, options.search);
}

void check_sampling_options(sample::SessionOptions& options) {
  sample::SamplingPlan& plan = options.plan;
  const bool names_tasks = !plan.processes.empty() || !plan.threads.empty();
  if (!plan.cpus.empty() && !names_tasks) plan.whole_machine = true;
  if ((names_tasks && plan.is_by_cpu()) || (!plan.processes.empty() && !plan.threads.empty())) {
    throw UsageError("give only one of -p, -t and -a or --cgroup");
  }
  if (!names_tasks && !plan.is_by_cpu() && options.command.empty()) {
    throw UsageError(
        "nothing to sample. Give a command after `--`, or -p PID, -a or --cgroup PATH");
  }
  if (plan.frequency != 0 && plan.period != 0) throw UsageError("-F does not go with -c");
  if (!plan.wall) return;
  if (plan.is_by_cpu() || !plan.cpus.empty())
    throw UsageError("--wall goes with a command, -p or -t");
  if (plan.events.size() > 1 ||
      (!plan.events.empty() && !sample::is_clock(plan.events[0].attributes))) {
    throw UsageError("--wall measures time, so it goes with no event but cpu-clock");
  }
}

}  // namespace callscope
