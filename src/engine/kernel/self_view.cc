// Most system calls come through here without the engine's lock, so nothing may call a library.
#include "engine/kernel/self_view.h"

#include <fcntl.h>

#include <cerrno>
#include <string_view>

#include "engine/runtime/memory.h"
#include "engine/runtime/text.h"

namespace callscope::engine {
namespace {

std::array<char, PATH_MAX> executable_path;
std::size_t executable_path_length;

// Reads a path of the program piece by piece, never past its end.
class PathReader {
 public:
  explicit PathReader(Address path) : next_(path) {}

  bool skip(std::string_view expected) {
    for (std::size_t index = 0; index < expected.size(); ++index) {
      if (peek(index) != expected[index]) return false;
    }
    next_ += expected.size();
    return true;
  }

  bool skip_number(std::int64_t expected) {
    std::int64_t number = 0;
    for (; peek(0) >= '0' && peek(0) <= '9' && number <= expected; ++next_)
      number = number * 10 + peek(0) - '0';
    return number == expected;
  }

  [[nodiscard]] char peek(std::size_t ahead) const {
    char character = 0;
    return read_program(next_ + ahead, character) ? character : '?';
  }

 private:
  Address next_;
};

bool names_own_executable(const Thread& thread, Address path) {
  PathReader reader(path);
  return path != 0 && reader.skip("/proc/") &&
         (reader.skip("self") || reader.skip("thread-self") ||
          reader.skip_number(thread.group->pid)) &&
         reader.skip("/exe") && reader.peek(0) == '\0';
}

long read_link(Thread& thread, const SystemCall& call, std::size_t path_index) {
  const auto capacity = static_cast<int>(call[path_index + 2]);
  if (capacity <= 0 || !names_own_executable(thread, call[path_index])) return pass_to_kernel(call);
  const std::size_t length = std::min<std::size_t>(capacity, executable_path_length);
  return copy_checked(pointer_to<char>(call[path_index + 1]), executable_path.data(), length)
             ? static_cast<long>(length)
             : -EFAULT;
}

long follow_link(Thread& thread, SystemCall& call, std::size_t path_index, bool follows = true) {
  if (follows) call[path_index] = resolve_own_executable(thread, call[path_index]);
  return pass_to_kernel(call);
}

}  // namespace

void set_executable_path(const std::string& path) {
  store_text(executable_path, {path});
  executable_path_length = std::min(path.size(), executable_path.size() - 1);
}

Address resolve_own_executable(const Thread& thread, Address path) {
  return names_own_executable(thread, path) ? as_word(executable_path.data()) : path;
}

long pass_with_own_view(Thread& thread, SystemCall& call) {
  switch (call.number) {
    case SYS_readlink:
      return read_link(thread, call, 0);
    case SYS_readlinkat:
      return read_link(thread, call, 1);
    case SYS_open:
      return follow_link(thread, call, 0, (call[1] & O_NOFOLLOW) == 0);
    case SYS_openat:
      return follow_link(thread, call, 1, (call[2] & O_NOFOLLOW) == 0);
    case SYS_stat:
      return follow_link(thread, call, 0);
    case SYS_openat2:
      return follow_link(thread, call, 1);
    case SYS_newfstatat:
      return follow_link(thread, call, 1, (call[3] & AT_SYMLINK_NOFOLLOW) == 0);
    case SYS_statx:
      return follow_link(thread, call, 1, (call[2] & AT_SYMLINK_NOFOLLOW) == 0);
    default:
      return pass_to_kernel(call);
  }
}

}  // namespace callscope::engine
