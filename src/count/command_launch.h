// Starts the user's command under the engine, and stands in for it towards the caller.
#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "engine/launch/executable.h"
#include "support/error.h"

namespace callscope::count {

inline constexpr int kOwnFailure = 125;

// The command cannot be run, with the exit status that `env` would give.
class LaunchError : public Error {
 public:
  LaunchError(int status_in, const Error& cause) : Error(cause), status(status_in) {}
  int status;
};

struct Program {
  std::string path;
  launch::Executable executable;
};

// Searches PATH as execvp does. Throws LaunchError.
Program find_program(const std::vector<std::string>& command);

// The engine lies beside this executable. Throws Error.
std::string find_engine();

// The command's process. It exists from the start, so that its id is known, but waits for
// release().
class CommandProcess {
 public:
  CommandProcess(Program program, const std::string& engine, int session_descriptor);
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

 private:
  sigset_t awaited_{};
  FileDescriptor gate_;
  int pid_ = 0;
};

}  // namespace callscope::count
