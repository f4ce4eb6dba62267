#include "count/command_launch.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <filesystem>

#include "engine/launch/handover.h"
#include "support/environment.h"
#include "support/messages.h"

namespace callscope::count {
namespace {

constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

std::vector<std::string> candidates_for(const std::string& name) {
  if (name.empty() || name.find('/') != std::string::npos) return {name};
  std::vector<std::string> paths;
  const std::string directories(environment_variable("PATH").value_or("/bin:/usr/bin"));
  for (std::size_t start = 0; start <= directories.size();) {
    const std::size_t end = std::min(directories.find(':', start), directories.size());
    paths.push_back(directories.substr(start, end - start) + (end == start ? "" : "/") + name);
    start = end + 1;
  }
  return paths;
}

bool is_text(int file) {
  std::array<char, 256> head{};
  const ssize_t size = pread(file, head.data(), head.size(), 0);
  return size >= 0 && std::string_view(head.data(), size).find('\0') == std::string_view::npos;
}

launch::Executable inspect(const std::string& path, std::vector<std::string> command) {
  launch::Executable found = launch::find_executable(AT_FDCWD, path, 0, path, command);
  if (found.error != ENOEXEC || !found.culprit.empty() || !is_text(found.file.get())) return found;
  // A script without a `#!` line is for the shell.
  command.front() = path;
  command.insert(command.begin(), "/bin/sh");
  return launch::find_executable(AT_FDCWD, "/bin/sh", 0, "/bin/sh", command);
}

[[noreturn]] void refuse(const std::string& name, const Program& program) {
  const launch::Executable& found = program.executable;
  const int status = found.error == ENOENT ? kNotFound : kCannotExecute;
  if (found.error == 0)
    throw LaunchError(status, Error("cannot count {}: {}.", program.path, found.obstacle));
  if (!found.culprit.empty()) {
    throw LaunchError(status, Error("cannot run {}: its interpreter {}: {}.", program.path,
                                    found.culprit, describe_errno(found.error)));
  }
  if (found.error == ENOENT) {
    throw LaunchError(status, Error("cannot run {}: not found. Check its name{}.", name,
                                    name.find('/') == std::string::npos ? " and PATH" : ""));
  }
  if (found.error == EACCES && std::filesystem::is_directory(program.path)) {
    throw LaunchError(status, Error("cannot run {}: it is a directory.", program.path));
  }
  throw LaunchError(status, Error("cannot run {}: {}. Check that it is an executable program.",
                                  program.path, describe_errno(found.error)));
}

[[noreturn]] void become_engine(Program program, const std::string& engine,
                                int session_descriptor) {
  std::vector<std::string> environment;
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.emplace_back(*variable);
  const launch::EngineCommand command(
      {session_descriptor, program.executable.file.get(), shared::kNone, program.path.c_str()},
      std::move(program.executable.arguments), std::move(environment));
  command.keep_descriptors_open();
  execve(engine.c_str(), command.arguments(), command.environment());
  print_error(format_text("cannot start {}: {}.", engine, describe_errno(errno)));
  _exit(kOwnFailure);
}

}  // namespace

Program find_program(const std::vector<std::string>& command) {
  Program refused;
  refused.executable.error = ENOENT;
  for (const std::string& path : candidates_for(command.front())) {
    Program program{path, inspect(path, command)};
    const launch::Executable& found = program.executable;
    if (found.error == 0 && found.obstacle.empty()) return program;
    if (found.error == EACCES) {
      refused = std::move(program);
    } else if (!found.culprit.empty() || (found.error != ENOENT && found.error != ENOTDIR)) {
      refuse(command.front(), program);
    }
  }
  refuse(command.front(), refused);
}

std::string find_engine() {
  std::string path =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("callscope-engine");
  if (access(path.c_str(), X_OK) != 0) {
    throw Error("cannot run {}: {}. Keep it in the same folder as callscope.", path,
                describe_errno(errno));
  }
  return path;
}

CommandProcess::CommandProcess(Program program, const std::string& engine, int session_descriptor) {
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
  become_engine(std::move(program), engine, session_descriptor);
}

void CommandProcess::release() {
  if (write(gate_.get(), "", 1) != 1) throw Error("the command ended before it could start.");
  leave_gate();
}

int CommandProcess::wait() const {
  int status = 0;
  while (waitpid(pid_, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    // The terminal signals the command itself.
    if (sigwaitinfo(&awaited_, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code <= 0 &&
        signal.si_pid != pid_) {
      kill(pid_, signal.si_signo);
    }
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace callscope::count
