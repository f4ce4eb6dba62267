#include "inspect/thread_stops.h"

#include <elf.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "inspect/proc_files.h"
#include "support/whole_file.h"
#include "symbols/mapped_bytes.h"

namespace callscope {
namespace {

class BlockedSignals {
 public:
  explicit BlockedSignals(const sigset_t& signals) {
    pthread_sigmask(SIG_BLOCK, &signals, &previous_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

// Calls such as epoll_wait fail with EINTR after any stop. With the kernel's own ERESTARTNOHAND
// they start again instead, unless a signal handler runs.
void restart_broken_call(pid_t tid, const Architecture& architecture) {
  constexpr long kRestartUnlessHandled = -514;
  const int close_call = &architecture == &kI386 ? 6 : 3;  // It has done its work regardless.
  user_regs_struct registers{};
  if (ptrace(PTRACE_GETREGS, tid, nullptr, &registers) != 0) return;
  const auto call = static_cast<int>(registers.orig_rax);
  if (call >= 0 && call != close_call && static_cast<int>(registers.rax) == -EINTR) {
    ptrace(PTRACE_POKEUSER, tid, offsetof(user_regs_struct, rax), kRestartUnlessHandled);
  }
}

std::optional<StoppedThread> read_stopped_thread(pid_t tid) {
  std::array<std::byte, sizeof(user_regs_struct)> words{};
  iovec place{words.data(), words.size()};
  if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &place) != 0) return std::nullopt;
  const Architecture& architecture = place.iov_len == words.size() ? kAmd64 : kI386;
  return StoppedThread{tid, &architecture,
                       architecture.read_registers(words, architecture.status_slots)};
}

// Those still attached after a call: they did not stop in time, or were killed while stopped. The
// end of such a thread is reported to us first, and its parent waits until we have taken it.
std::set<pid_t>& late_threads() {
  static std::set<pid_t> tids;
  return tids;
}

class ThreadStopper {
 public:
  using Visit = std::function<void(const StoppedThread&)>;

  ThreadStopper(const StopOptions& options, const Visit& visit)
      : options_(options), visit_(visit) {}
  ThreadStopper(const ThreadStopper&) = delete;
  ThreadStopper& operator=(const ThreadStopper&) = delete;
  ~ThreadStopper() { release_all(); }

  std::vector<StopFailure> run(std::span<const pid_t> tids, const sigset_t& child_signal) {
    using std::chrono::steady_clock;
    constexpr timespec kLongestHold{0, 2'000'000};
    std::vector<StopFailure> failures;
    for (const pid_t tid : tids) {
      if (ptrace(PTRACE_SEIZE, tid, nullptr, nullptr) == 0) {
        awaited_.insert(tid);
      } else if (const int error = errno; error != ESRCH && !has_ended(tid)) {
        failures.push_back({tid, error});
      }
    }
    for (const pid_t tid : awaited_) ptrace(PTRACE_INTERRUPT, tid, nullptr, nullptr);
    // Those that have stopped are held while others follow: they would take the processors that
    // the others need to reach their stop.
    const auto started = steady_clock::now();
    for (take_stops(); !awaited_.empty(); take_stops()) {
      const auto waited = steady_clock::now() - started;
      if (waited > options_.patience) break;
      if (waited < options_.spinning) {
        sched_yield();
      } else if (sigtimedwait(&child_signal, nullptr, &kLongestHold) < 0) {
        release_all();
        std::erase_if(late_threads(), [this](pid_t tid) { return collect_if_ended(tid); });
        give_up_on_ended();
      }
    }
    for (const pid_t tid : awaited_) failures.push_back({tid, ETIMEDOUT});
    late_threads().merge(awaited_);
    release_all();
    std::erase_if(late_threads(), [this](pid_t tid) { return collect_if_ended(tid); });
    return failures;
  }

 private:
  struct Held {
    pid_t tid;
    long signal;
  };

  static bool has_ended(pid_t tid) {
    const std::string status = read_proc_file(tid, "status");
    const std::string_view state = status_field(status, "State");
    return state.empty() || state[0] == 'Z' || state[0] == 'X';
  }

  [[nodiscard]] bool collect_if_ended(pid_t tid) const {
    siginfo_t info{};
    const int keep = tid == options_.own_child ? WNOWAIT : 0;
    if (!has_ended(tid)) return false;
    // A main thread cannot be taken before the others of its process.
    const bool is_pending =
        waitid(P_PID, tid, &info, WEXITED | WNOHANG | __WALL | keep) == 0 && info.si_pid == 0;
    return !is_pending || keep != 0;
  }

  void give_up_on_ended() {
    for (const pid_t tid : std::set(awaited_)) {
      if (has_ended(tid)) late_threads().insert(awaited_.extract(tid));
    }
  }

  void take_stops() {
    for (siginfo_t info{}; waitid(P_ALL, 0, &info, WSTOPPED | WNOHANG | __WALL) == 0; info = {}) {
      if (info.si_pid == 0) return;
      if (info.si_code != CLD_TRAPPED) continue;
      late_threads().erase(info.si_pid);
      const int signal = info.si_status & 0xff;
      const bool is_delivery = info.si_status >> 8 == 0;
      held_.push_back({info.si_pid, is_delivery ? signal : 0});
      const std::optional<StoppedThread> thread = read_stopped_thread(info.si_pid);
      const bool was_stopped_before = !is_delivery && signal != SIGTRAP;
      if (thread && !was_stopped_before) restart_broken_call(thread->tid, *thread->architecture);
      if (awaited_.erase(info.si_pid) > 0 && thread) visit_(*thread);
    }
  }

  void release_all() {
    for (const Held& held : std::exchange(held_, {})) {
      if (ptrace(PTRACE_DETACH, held.tid, nullptr, held.signal) != 0)
        late_threads().insert(held.tid);
    }
  }

  const StopOptions& options_;
  const Visit& visit_;
  std::set<pid_t> awaited_;
  std::vector<Held> held_;
};

bool may_trace_anything(std::string_view own_status) {
  constexpr unsigned kTraceCapability = 19;
  return (first_number(status_field(own_status, "CapEff"), 16) >> kTraceCapability & 1U) != 0;
}

}  // namespace

std::vector<StopFailure> visit_stopped_threads(
    std::span<const pid_t> tids, const StopOptions& options,
    const std::function<void(const StoppedThread&)>& visit) {
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  const BlockedSignals blocked(child_signal);
  return ThreadStopper(options, visit).run(tids, child_signal);
}

void release_late_threads(pid_t own_child) {
  if (!late_threads().empty()) visit_stopped_threads({}, {.own_child = own_child}, {});
}

void run_shielded(const std::function<void()>& work) {
  constexpr std::size_t kStackBytes = 8U << 20U;
  struct Job {
    const std::function<void()>& work;
    std::exception_ptr failure;
    bool is_done;
  } job{work, nullptr, false};
  const auto run = [](void* argument) {
    Job& own = *static_cast<Job*>(argument);
    setpgid(0, 0);
    std::signal(SIGCHLD, SIG_DFL);
    try {
      own.work();
    } catch (...) {
      own.failure = std::current_exception();
    }
    own.is_done = true;
    return 0;
  };
  sigset_t all;
  sigfillset(&all);
  const BlockedSignals blocked(all);
  MappedBytes stack = MappedBytes::allocate(kStackBytes);
  const pid_t helper =
      clone(run, stack.writable_data() + kStackBytes, CLONE_VM | CLONE_VFORK | CLONE_FILES, &job);
  if (helper < 0) return work();
  waitpid(helper, nullptr, __WALL);
  if (job.failure) std::rethrow_exception(job.failure);
  if (!job.is_done) throw Error("the process that stops the threads was killed.");
}

std::string explain_trace_refusal(pid_t tid) {
  const std::string status = read_proc_file(tid, "status");
  const std::string own_status = read_proc_file(getpid(), "status");
  if (const auto tracer = static_cast<pid_t>(first_number(status_field(status, "TracerPid")))) {
    return format_text("process {} ({}) traces it already. Detach that first", tracer,
                       thread_name(tracer));
  }
  const std::uint64_t scope =
      first_number(read_whole_file("/proc/sys/kernel/yama/ptrace_scope").value_or(""));
  if (scope == 3) return "kernel.yama.ptrace_scope is 3, which forbids ptrace until a reboot";
  if (!may_trace_anything(own_status)) {
    constexpr std::string_view kRemedy = "Run callscope as root, or with CAP_SYS_PTRACE";
    std::string_view users = status_field(status, "Uid");
    for (int real_effective_saved = 0; real_effective_saved < 3; ++real_effective_saved) {
      if (const std::uint64_t user = take_number(users); user != getuid()) {
        return format_text("it belongs to user {}, so ptrace is not permitted. {}", user, kRemedy);
      }
    }
    if (!read_whole_file(format_text("/proc/{}/maps", tid))) {
      return format_text("it is not dumpable or has more privileges, which forbids ptrace. {}",
                         kRemedy);
    }
    if (scope != 0) return format_text("kernel.yama.ptrace_scope is {}. {}", scope, kRemedy);
  }
  if (first_number(status_field(own_status, "Seccomp")) != 0) {
    return "a seccomp filter forbids ptrace. In a container, allow it with --cap-add=SYS_PTRACE";
  }
  return "a security module such as SELinux or AppArmor, or a user namespace, forbids ptrace";
}

}  // namespace callscope
