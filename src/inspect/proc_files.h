// What /proc tells of a process. Any of its threads' ids will do, and that of a living one is
// needed once the main thread has ended.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace callscope {

struct MemoryMapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  bool is_writable = false;
  bool is_executable = false;
  std::string path = {};  // As the kernel gives it, maybe with " (deleted)".
};

// /proc/`id`/`name`, or empty.
std::string read_proc_file(pid_t id, std::string_view name);
// The same for what only /proc/`id`/task/`id` has for the one thread.
std::string read_thread_file(pid_t tid, std::string_view name);
std::string thread_name(pid_t tid);

// The entries of a directory that are numbers, in the directory's order.
std::vector<pid_t> list_ids(const std::string& directory);
std::vector<pid_t> list_threads(pid_t pid);

// False too if `theirs` is out of reach.
bool is_other_folder(const std::string& theirs, const std::string& ours);

// The id of the thread's process, or 0.
pid_t process_of_thread(pid_t tid);

std::vector<MemoryMapping> parse_mappings(std::string_view maps);
std::string_view without_deleted_mark(std::string_view path);

// What follows "Name:" in a status file, or empty.
std::string_view status_field(std::string_view status, std::string_view name);
// Takes a number and the one character after it from `text`. Skips blanks and "0x". 0 for none.
std::uint64_t take_number(std::string_view& text, int base = 10);
inline std::uint64_t first_number(std::string_view text, int base = 10) {
  return take_number(text, base);
}
std::string_view take_line(std::string_view& text);

}  // namespace callscope
