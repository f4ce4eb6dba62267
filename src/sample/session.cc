#include "sample/session.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

#include "inspect/thread_stops.h"
#include "sample/clock.h"
#include "support/messages.h"

namespace callscope::sample {
namespace {

// A download in the middle of a recording would lose samples.
DebugSearch without_downloads(DebugSearch search) {
  search.may_download = false;
  return search;
}

[[noreturn]] void become_command(const std::vector<std::string>& command, int failure_pipe) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int error = errno;
  print_error(error == ENOENT
                  ? format_text("cannot run {}: not found. Check its name and PATH.", words[0])
                  : format_text("cannot run {}: {}. Check that it is an executable program.",
                                words[0], describe_errno(error)));
  _exit(write(failure_pipe, "", 1) != 1 ? kOwnFailure
        : error == ENOENT               ? kNotFound
                                        : kCannotExecute);
}

// With a short time slice, Linux 6.12 and later run us as soon as we wake. Otherwise we would run
// when the program next enters the kernel, and see it at such moments more often than at others.
void ask_for_prompt_wakeups() {
  struct {  // sched_attr, which no header of the C library has.
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice, deadline, period;
  } settings{};
  prctl(PR_SET_TIMERSLACK, 1);
  if (syscall(SYS_sched_getattr, 0, &settings, sizeof settings, 0) != 0 ||
      settings.policy != SCHED_OTHER)
    return;
  settings.slice = 100 * kMicrosecond;
  syscall(SYS_sched_setattr, 0, &settings, 0);
}

// A process lives on after its main thread.
bool is_alive(pid_t id, bool is_process) {
  const std::string status = read_proc_file(id, "status");
  return !status.empty() && (!status_field(status, "State").starts_with('Z') ||
                             (is_process && first_number(status_field(status, "Threads")) > 1));
}

std::string describe_target(const SessionOptions& options) {
  const SamplingPlan& plan = options.plan;
  if (plan.is_by_cpu()) return plan.cgroup.empty() ? "the whole machine" : "cgroup " + plan.cgroup;
  std::string text;
  for (const pid_t pid : plan.processes)
    text += format_text(", process {} ({})", pid, thread_name(pid));
  for (const pid_t tid : plan.threads)
    text += format_text(", thread {} ({})", tid, thread_name(tid));
  if (!text.empty()) return text.substr(2);
  for (const std::string& word : options.command) text += ' ' + word;
  return text.substr(1);
}

}  // namespace

Session::Session(SessionOptions options)
    : options_(std::move(options)),
      objects_(without_downloads(options_.search)),
      recording_(&objects_, options_.recording) {
  check_targets();
  recording_.command = describe_target(options_);
  sigset_t signals;
  sigemptyset(&signals);
  if (options_.command.empty()) {
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  } else {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw Error("cannot start a process: {}.", describe_errno(errno));
    exec_failure_ = FileDescriptor(ends[0]);
    const FileDescriptor writing_end(ends[1]);
    process_.emplace([&] { become_command(options_.command, writing_end.get()); });
    signals = process_->awaited_signals();
    SamplingPlan& plan = options_.plan;
    if (!plan.is_by_cpu() && plan.processes.empty() && plan.threads.empty())
      plan.command = process_->pid();
  }
  signals_ = FileDescriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

void Session::check_targets() {
  SamplingPlan& plan = options_.plan;
  for (pid_t& pid : plan.processes) {
    if (!is_alive(pid, true)) throw Error("there is no process {}. Check its id.", pid);
    pid = process_of_thread(pid);
  }
  for (const pid_t tid : plan.threads) {
    if (!is_alive(tid, false)) throw Error("there is no thread {}. Check its id.", tid);
  }
}

pid_t Session::main_pid() const {
  const SamplingPlan& plan = options_.plan;
  if (!plan.processes.empty()) return plan.processes[0];
  return !plan.threads.empty() ? plan.threads[0] : process_ ? process_->pid() : getpid();
}

void Session::choose_sampler() {
  const SamplingPlan& plan = options_.plan;
  try {
    sampler_ = start_perf_sampler(plan, objects_, recording_);
  } catch (const PerfForbidden& cause) {
    const auto needs_perf = [](const NamedEvent& event) { return !is_clock(event.attributes); };
    if (plan.is_by_cpu() || !plan.cpus.empty() ||
        std::any_of(plan.events.begin(), plan.events.end(), needs_perf)) {
      throw Error("{}. Without them, only the time of a command or of -p PID can be sampled.",
                  cause.what());
    }
    sampler_ = start_timer_sampler(plan, recording_);
    print_warning(format_text("{}, so a timer with ptrace takes the samples.", cause.what()));
  }
  if (plan.events.size() > 1) {
    recording_.caveats.emplace_back(kMixedSamplesCaveat);
  }
}

void Session::start() {
  // The command exists already, so it inherits neither of these.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  ask_for_prompt_wakeups();
  choose_sampler();
  if (recording_.start_time == 0) recording_.start_time = monotonic_now();
  if (!process_) return;
  process_->release();
  if (char failed = 0; read(exec_failure_.get(), &failed, 1) == 1)
    throw CommandNotStarted{process_->wait()};
}

bool Session::is_over(bool has_signal) {
  constexpr std::uint64_t kTimeBetweenChecks = 50 * kMillisecond;
  const SamplingPlan& plan = options_.plan;
  if (has_signal && !process_) return true;
  release_late_threads(process_ ? process_->pid() : 0);
  // Stopping a thread takes any SIGCHLD that is pending, so the signal alone would not do.
  if (process_ && (status_ = process_->poll())) return true;
  const std::uint64_t now = monotonic_now();
  if (now < next_target_check_ || (plan.processes.empty() && plan.threads.empty())) return false;
  next_target_check_ = now + kTimeBetweenChecks;
  return std::none_of(plan.processes.begin(), plan.processes.end(),
                      [](pid_t pid) { return is_alive(pid, true); }) &&
         std::none_of(plan.threads.begin(), plan.threads.end(),
                      [](pid_t tid) { return is_alive(tid, false); });
}

bool Session::record_until(std::uint64_t time, int input) {
  std::vector<pollfd> watched{{signals_.get(), POLLIN, 0}, {input, POLLIN, 0}};
  for (const int descriptor : sampler_->descriptors()) watched.push_back({descriptor, POLLIN, 0});
  for (;;) {
    const std::uint64_t due = std::min(sampler_->collect(), time);
    if (is_over(watched[0].revents != 0)) return false;
    const std::uint64_t now = monotonic_now();
    if (now >= time || watched[1].revents != 0) return true;
    const std::uint64_t rest = due > now ? due - now : 0;
    const timespec timeout{static_cast<time_t>(rest / kSecond), static_cast<long>(rest % kSecond)};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
  }
}

void Session::restart(std::uint64_t time) {
  recording_.restart(time);
  sampler_->forget_stacks();
}

std::uint64_t Session::stop() {
  sampler_->stop();
  sampler_->flush();
  const std::uint64_t end = monotonic_now();
  sampler_.reset();
  return end;
}

int Session::exit_status() {
  constexpr int kRestMilliseconds = 50;
  while (is_command_running()) {
    release_late_threads(process_->pid());
    status_ = process_->poll();
    if (pollfd signals{signals_.get(), POLLIN, 0}; !status_) poll(&signals, 1, kRestMilliseconds);
  }
  return status_.value_or(0);
}

}  // namespace callscope::sample
