#include "count/command_launch.h"

#include <fcntl.h>
#include <sys/personality.h>

#include <array>
#include <filesystem>

#include "engine/launch/handover.h"
#include "support/environment.h"
#include "support/messages.h"

namespace callscope::count {
namespace {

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

}  // namespace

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

void fix_address_layout() {
  if (personality(personality(UINT32_MAX) | ADDR_NO_RANDOMIZE) < 0) {
    throw Error(
        "cannot fix the address layout for --repeatable: {}. A container must allow the "
        "`personality` system call.",
        describe_errno(errno));
  }
}

void become_engine(Program program, const std::string& engine, int session_descriptor) {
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

}  // namespace callscope::count
