// Sampling without perf events. At each tick it stops the threads that are running, and charges
// each stack with the CPU time that its thread has used since. Between ticks nothing is traced.
#include <map>
#include <random>
#include <set>

#include "inspect/thread_stops.h"
#include "sample/clock.h"
#include "sample/sampler.h"
#include "sample/wall_time.h"
#include "support/task_status.h"
#include "support/whole_file.h"

namespace callscope::sample {
namespace {

// A stop costs the program far more than a perf event's sample does.
constexpr std::uint64_t kDefaultTimerFrequency = 251;

std::uint64_t cpu_time_of(pid_t tid) {
  const std::uint64_t exact = first_number(read_proc_file(tid, "schedstat"));
  return exact != 0 ? exact : read_task_status(tid, tid).cpu_time;
}

class TimerSampler : public Sampler {
 public:
  TimerSampler(const SamplingPlan& plan, Recording& recording)
      : plan_(plan), recording_(recording) {
    perf_event_attr clock = parse_events("cpu-clock")[0].attributes;
    clock.sample_period = interval_ =
        plan.period != 0
            ? plan.period
            : kSecond / (plan.frequency != 0 ? plan.frequency : kDefaultTimerFrequency);
    cpu_column_ = recording.add_event(describe_event("cpu-clock", clock));
    if (plan.wall) wall_.emplace(recording, interval_, plan.command);
    for (const pid_t pid : plan.processes) processes_[pid];
    if (plan.command != 0) processes_[plan.command];
    for (const pid_t tid : plan.threads) {
      processes_[process_of_thread(tid)];
    }
    const pid_t first = plan.threads.empty() ? processes_.begin()->first : plan.threads[0];
    for (const auto& [tid, error] :
         visit_stopped_threads({&first, 1}, stops(), [](const StoppedThread&) {})) {
      if (error != ETIMEDOUT)
        throw Error("cannot sample {}: perf events are forbidden, and {}.", tid,
                    explain_trace_refusal(tid));
    }
    for (const pid_t pid : list_ids("/proc")) seen_pids_.insert(pid);
    last_tick_ = recording.start_time = monotonic_now();
    for (const auto& [pid, process] : processes_) {
      for (const pid_t tid : list_threads(pid)) threads_[tid].cpu_time = cpu_time_of(tid);
    }
  }

  std::uint64_t collect() override {
    if (const std::uint64_t now = monotonic_now(); now >= next_tick_) {
      tick(now);
      // However slow a tick is, the program gets about as long to run. The spread keeps the ticks
      // from falling into step with it.
      const std::uint64_t end = monotonic_now();
      next_tick_ = std::max(now + interval_ / 2, end + std::min(end - now, interval_)) +
                   chance_() % interval_;
    }
    return next_tick_;
  }

  void flush() override {}

  void forget_stacks() override {
    for (auto& [tid, state] : threads_) state.waiting.reset();
  }

 private:
  struct ProcessState {
    std::string maps;
    std::uint64_t stack_start = 0;
    std::uint64_t checked_at = 0;
  };
  struct ThreadState {
    pid_t pid = 0;
    std::uint64_t seen_at = 0;
    std::uint64_t cpu_time = 0;  // What has been charged.
    std::uint64_t part_of_sample = 0;
    std::uint64_t charged_until = 0;
    std::uint64_t cpu_time_when_blocked = 0;
    std::optional<BookedStack> waiting;
  };

  [[nodiscard]] StopOptions stops() const {
    return {std::chrono::milliseconds(200), plan_.command};
  }

  // The last field of loadavg is the newest process id, so most ticks need not list /proc.
  void find_new_children() {
    const std::string load = read_whole_file("/proc/loadavg").value_or("");
    const std::uint64_t newest = first_number(std::string_view(load).substr(load.rfind(' ') + 1));
    // An id is taken a moment before its process appears, so each new one is worth two looks.
    if (std::exchange(newest_pid_, newest) != newest || newest == 0) looks_left_ = 2;
    if (!plan_.threads.empty() || looks_left_ == 0) return;
    --looks_left_;
    std::set<pid_t> present;
    for (const pid_t pid : list_ids("/proc")) {
      present.insert(pid);
      if (!seen_pids_.contains(pid) && processes_.contains(read_task_status(pid, pid).parent))
        processes_[pid];
    }
    seen_pids_ = std::move(present);
  }

  // Notices an exec and new mappings.
  TrackedThread& up_to_date_thread(pid_t pid, pid_t tid, const TaskStatus& status) {
    ProcessState& state = processes_[pid];
    const bool is_checked = std::exchange(state.checked_at, last_tick_) == last_tick_;
    const std::uint64_t old_start = std::exchange(state.stack_start, status.stack_start);
    if (old_start != 0 && old_start != status.stack_start)
      recording_.tasks.on_exec(pid, pid, status.name);
    TrackedThread& thread = recording_.tasks.thread(pid, tid);
    if (thread.name != status.name) recording_.rename(thread, status.name);
    if (std::string maps = is_checked ? state.maps : read_proc_file(tid, "maps");
        maps != state.maps) {
      state.maps = std::move(maps);
      recording_.tasks.reload(thread);
    }
    thread.process->has_run = true;
    return thread;
  }

  void charge_blocked(pid_t tid, ThreadState& state, const TaskStatus& status, std::uint64_t now) {
    const std::uint64_t cpu_time = cpu_time_of(tid);
    if (std::exchange(state.cpu_time_when_blocked, cpu_time) != cpu_time || !state.waiting) {
      state.waiting = wall_->look_at(up_to_date_thread(state.pid, tid, status));
    }
    if (!state.waiting) return;
    wall_->charge(recording_.tasks.thread(state.pid, tid), *state.waiting, now,
                  now - state.charged_until);
    state.charged_until = now;
    state.cpu_time = cpu_time;
  }

  void charge_running(const StoppedThread& stopped, std::uint64_t now) {
    ThreadState& state = threads_[stopped.tid];
    TrackedThread& thread = recording_.tasks.thread(state.pid, stopped.tid);
    const auto unwind = [&] {
      memory_.start(stopped.tid);
      Unwinder(*stopped.architecture, thread.process->space, memory_, recording_.unwinding(),
               stack_)
          .unwind(stopped.registers);
    };
    unwind();
    if (!stack_.frames[0].is_in_code || stack_.end == StackEnd::kBadReturnAddress) {
      recording_.tasks.reload(thread);  // Code was mapped just now.
      unwind();
    }
    const BookedStack stack = recording_.book(thread, stack_, now);
    const std::uint64_t cpu_time = std::max(cpu_time_of(stopped.tid), state.cpu_time);
    std::uint64_t used = cpu_time - std::exchange(state.cpu_time, cpu_time);
    if (wall_) {
      // A tick that finds the thread running stands for all the time since the last.
      used = now - std::exchange(state.charged_until, now);
      recording_.tree.add_cost(stack.node, wall_->wall_column(), used);
      state.waiting.reset();
    }
    recording_.tree.add_cost(stack.node, cpu_column_, used);
    recording_.add_samples(thread, stack, now, (state.part_of_sample + used) / interval_);
    state.part_of_sample = (state.part_of_sample + used) % interval_;
  }

  void tick(std::uint64_t now) {
    const std::uint64_t previous_tick = std::exchange(last_tick_, now);
    find_new_children();
    std::vector<pid_t> running;
    for (auto process = processes_.begin(); process != processes_.end();) {
      const pid_t pid = process->first;
      const std::vector<pid_t> tids = list_threads(pid);
      for (const pid_t tid : tids) {
        if (!plan_.threads.empty() &&
            std::count(plan_.threads.begin(), plan_.threads.end(), tid) == 0)
          continue;
        const TaskStatus status = read_task_status(tid, tid);
        if (status.stack_start == 0) continue;  // It is ending, or in the middle of an exec.
        ThreadState& state = threads_[tid];
        if (state.pid == 0) {
          state.pid = pid;
          state.charged_until = previous_tick;
          state.part_of_sample = interval_ / 2;
        }
        state.seen_at = now;
        if (status.state == 'R') {
          up_to_date_thread(pid, tid, status);
          running.push_back(tid);
        } else if (wall_) {
          charge_blocked(tid, state, status, now);
        }
      }
      process = tids.empty() ? processes_.erase(process) : std::next(process);
    }
    visit_stopped_threads(running, stops(),
                          [&](const StoppedThread& stopped) { charge_running(stopped, now); });
    std::erase_if(threads_, [&](const auto& entry) {
      if (entry.second.seen_at + kSecond > now || entry.second.pid == 0) return false;
      recording_.tasks.on_exit(entry.first, now);
      if (wall_) wall_->forget(entry.first);
      return true;
    });
  }

  const SamplingPlan& plan_;
  Recording& recording_;
  std::uint64_t interval_ = 0;
  std::uint32_t cpu_column_ = 0;
  std::optional<WallTime> wall_;
  std::map<pid_t, ProcessState> processes_;
  std::map<pid_t, ThreadState> threads_;
  std::set<pid_t> seen_pids_;
  std::uint64_t newest_pid_ = 0;
  int looks_left_ = 0;
  std::uint64_t last_tick_ = 0;
  std::uint64_t next_tick_ = 0;
  std::mt19937_64 chance_;
  LiveMemory memory_;
  UnwoundStack stack_;
};

}  // namespace

std::unique_ptr<Sampler> start_timer_sampler(const SamplingPlan& plan, Recording& recording) {
  return std::make_unique<TimerSampler>(plan, recording);
}

}  // namespace callscope::sample
