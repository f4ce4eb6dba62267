#include "support/command_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>

#include "support/error.h"

namespace callscope {

CommandProcess::CommandProcess(const std::function<void()>& become) {
  sigemptyset(&awaited_);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&awaited_, number);
  sigset_t inherited_mask;
  pthread_sigmask(SIG_BLOCK, &awaited_, &inherited_mask);
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> ends{};
  const int parent = getpid();
  if (pipe2(ends.data(), O_CLOEXEC) != 0 || (pid_ = fork()) < 0) {
    throw Error("cannot start a process: {}.", describe_errno(errno));
  }
  const FileDescriptor waiting_end(ends[0]);
  gate_ = FileDescriptor(ends[1]);
  if (pid_ != 0) return;

  leave_gate();
  // SIGKILL cannot be passed on, yet whoever sends it means the command.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  char go = 0;
  if (read(waiting_end.get(), &go, 1) != 1 || getppid() != parent) _exit(kOwnFailure);
  std::signal(SIGCHLD, inherited_action);
  pthread_sigmask(SIG_SETMASK, &inherited_mask, nullptr);
  become();
}

void CommandProcess::release() {
  if (write(gate_.get(), "", 1) != 1) throw Error("the command ended before it could start.");
  leave_gate();
}

std::optional<int> CommandProcess::watch(const timespec* patience) const {
  // Only a look at first, since a sampler's ptrace stop would be reported here too.
  const auto has_ended = [this] {
    siginfo_t news{};
    return waitid(P_PID, pid_, &news, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           (news.si_pid != 0 && news.si_code != CLD_TRAPPED);
  };
  while (!has_ended()) {
    siginfo_t signal{};
    if (sigtimedwait(&awaited_, &signal, patience) < 0) {
      if (errno == EAGAIN) return std::nullopt;
    } else if (signal.si_signo != SIGCHLD && signal.si_code <= 0 && signal.si_pid != pid_) {
      kill(pid_, signal.si_signo);  // The terminal signals the command itself.
    }
  }
  int status = 0;
  waitpid(pid_, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int CommandProcess::wait() const { return *watch(nullptr); }

std::optional<int> CommandProcess::poll() const {
  constexpr timespec kNoPatience{};
  return watch(&kNoPatience);
}

}  // namespace callscope
