// Runs a recorder's command, and stands in for it towards the caller.
#pragma once

#include <csignal>
#include <functional>
#include <optional>

#include "support/file_descriptor.h"

namespace callscope {

// The exit statuses of `env`.
inline constexpr int kOwnFailure = 125;
inline constexpr int kCannotExecute = 126;
inline constexpr int kNotFound = 127;

// The command's process. It exists from the start, so that its id is known, but waits for
// release().
class CommandProcess {
 public:
  // `become` runs in the new process, and must not return.
  explicit CommandProcess(const std::function<void()>& become);
  CommandProcess(const CommandProcess&) = delete;
  CommandProcess& operator=(const CommandProcess&) = delete;
  ~CommandProcess() = default;

  [[nodiscard]] int pid() const { return pid_; }
  // Any process that inherited this object may call it. If all of them end or leave the gate
  // without doing so, the command never starts.
  void release();
  void leave_gate() { gate_ = {}; }
  // Passes on the signals that are sent to callscope alone, and returns the shell's exit status.
  [[nodiscard]] int wait() const;
  // The same without waiting. One of awaited_signals() is pending whenever there is news.
  [[nodiscard]] std::optional<int> poll() const;
  [[nodiscard]] const sigset_t& awaited_signals() const { return awaited_; }

 private:
  [[nodiscard]] std::optional<int> watch(const timespec* patience) const;

  sigset_t awaited_{};
  FileDescriptor gate_;
  int pid_ = 0;
};

}  // namespace callscope
