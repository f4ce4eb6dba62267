#include "engine/kernel/exec.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <string_view>

#include "engine/kernel/self_view.h"
#include "engine/kernel/signals.h"
#include "engine/kernel/threads.h"
#include "engine/launch/executable.h"
#include "engine/launch/handover.h"
#include "engine/runtime/engine_scope.h"
#include "engine/runtime/log.h"
#include "engine/runtime/memory.h"
#include "engine/runtime/session.h"
#include "engine/runtime/text.h"

namespace callscope::engine {

// It holds no descriptor, because a vfork child's are not its parent's to close.
struct ExecCall {
  std::string name;
  std::optional<launch::EngineCommand> command;
};

namespace {

constexpr std::size_t kMaxArgumentBytes = std::size_t{8} << 20;  // The kernel allows 6 MB.

bool read_string(Address address, std::string& text) {
  std::array<char, kPageBytes> chunk;
  while (text.size() < kMaxArgumentBytes) {
    const std::size_t available = kPageBytes - address % kPageBytes;
    const std::size_t size = std::min<std::size_t>(available, 256);
    if (!copy_checked(chunk.data(), pointer_to<char>(address), size)) return false;
    const std::size_t length = strnlen(chunk.data(), size);
    text.append(chunk.data(), length);
    if (length < size) return true;
    address += size;
  }
  return false;
}

bool read_strings(Address list, std::vector<std::string>& strings) {
  for (std::size_t total = 0; list != 0; list += sizeof(Address)) {
    Address text = 0;
    if (!read_program(list, text)) return false;
    if (text == 0) break;
    if (!read_string(text, strings.emplace_back())) return false;
    total += strings.back().size() + sizeof(Address);
    if (total > kMaxArgumentBytes) return false;
  }
  return true;
}

FileDescriptor reopen_session() {
  const std::string path = "/proc/" + std::to_string(session().collector_pid) + "/fd/" +
                           std::to_string(session().collector_descriptor);
  // In another namespace of process ids, that may be some other file.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || status.st_ino != session().file_inode ||
      status.st_size != static_cast<off_t>(shared::kFileBytes)) {
    return {};
  }
  return FileDescriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
}

bool matches_any(const shared::PatternList& list, const std::string& text) {
  for (std::string_view rest = list.data(); !rest.empty();) {
    const std::string pattern(rest.substr(0, rest.find(',')));
    if (fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0) return true;
    rest.remove_prefix(std::min(rest.size(), pattern.size() + 1));
  }
  return false;
}

bool is_followed(const std::string& name, const std::vector<std::string>& arguments) {
  return settings().follows_exec && !matches_any(settings().unfollowed_programs, name) &&
         std::ranges::none_of(arguments.begin() + (arguments.empty() ? 0 : 1), arguments.end(),
                              [](const std::string& argument) {
                                return matches_any(settings().unfollowed_arguments, argument);
                              });
}

// One exec, from reading its arguments to cleaning up after its failure.
class Exec {
 public:
  Exec(Thread& thread, SystemCall& call) : thread_(thread), call_(call) {}

  long run() {
    if (!prepare()) return pass_to_kernel(call_);
    long result = 0;
    if (const auto& command = thread_.exec_call->command) {
      result = pass_to_kernel({SYS_execve,
                               {as_word(session().engine_path.data()),
                                as_word(command->arguments()), as_word(command->environment())}});
      for (const int descriptor : descriptors_) system_call(SYS_close, descriptor);
      note_uncounted("the engine could not be started there");
    }
    if (result != kRestart) result = pass_to_kernel(call_);
    const EngineScope scope(thread_);
    thread_.counts.header.in_exec = false;
    thread_.counts.header.uncounted_exec[0] = '\0';
    expose_ignored_signals(*thread_.group, false);
    resume_other_threads(thread_);
    forget_exec_call(thread_);
    return result;
  }

 private:
  // False if the kernel will refuse the call anyway.
  bool prepare() {
    const EngineScope scope(thread_);
    const bool is_at = call_.number == SYS_execveat;
    const std::size_t first = is_at ? 1 : 0;
    const int directory = is_at ? static_cast<int>(call_[0]) : AT_FDCWD;
    std::string name;
    std::string path;
    std::vector<std::string> arguments;
    std::vector<std::string> environment;
    if (!read_string(call_[first], name)) return false;
    call_[first] = resolve_own_executable(thread_, call_[first]);
    if (!read_string(call_[first], path) || !read_strings(call_[first + 1], arguments) ||
        !read_strings(call_[first + 2], environment)) {
      return false;
    }
    if (directory != AT_FDCWD && !name.starts_with('/')) {
      name = "/dev/fd/" + std::to_string(directory) + (name.empty() ? "" : "/") + name;
    }
    launch::Executable program = launch::find_executable(
        directory, path, is_at ? static_cast<int>(call_[4]) : 0, name, std::move(arguments));
    if (program.error != 0 && program.error != ENOEXEC) return false;

    stop_other_threads(thread_);
    expose_ignored_signals(*thread_.group, true);
    thread_.counts.header.in_exec = true;
    thread_.exec_call = new ExecCall{std::move(name), {}};
    choose_engine(program, std::move(environment));
    return true;
  }

  void choose_engine(launch::Executable& program, std::vector<std::string> environment) {
    if (!is_followed(thread_.exec_call->name, program.arguments)) {
      return note_uncounted("it was not to be followed");
    }
    // The kernel may know the format through binfmt_misc.
    if (program.error != 0) return note_uncounted("it is neither an ELF file nor a script");
    if (!program.obstacle.empty()) return note_uncounted(program.obstacle);
    if (thread_.group->is_traced) return note_uncounted("it runs under a debugger or tracer");
    FileDescriptor shared_file = thread_.slot == kNone ? FileDescriptor() : reopen_session();
    if (!shared_file)
      return note_uncounted("its user, namespace or root directory hides the collector from it");
    descriptors_ = {shared_file.release(), program.file.release()};
    const launch::Handover handover{descriptors_[0], descriptors_[1],
                                    thread_.group->owns_address_space ? log_slot() : kNone,
                                    thread_.exec_call->name.c_str()};
    thread_.exec_call->command
        .emplace(handover, std::move(program.arguments), std::move(environment))
        .keep_descriptors_open();
  }

  void note_uncounted(std::string_view reason) {
    store_text(thread_.counts.header.uncounted_exec,
               {thread_.exec_call->name, " ran natively and is not counted: ", reason, "."});
  }

  Thread& thread_;
  SystemCall& call_;
  std::array<int, 2> descriptors_{-1, -1};
};

}  // namespace

long execute(Thread& thread, SystemCall& call) { return Exec(thread, call).run(); }

void forget_exec_call(Thread& thread) { delete std::exchange(thread.exec_call, nullptr); }

}  // namespace callscope::engine
