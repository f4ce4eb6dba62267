#include "inspect/proc_files.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <charconv>
#include <memory>

#include "support/error.h"
#include "support/whole_file.h"

namespace callscope {
namespace {

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

}  // namespace

std::string read_proc_file(pid_t id, std::string_view name) {
  return read_whole_file(format_text("/proc/{}/{}", id, name)).value_or("");
}

std::string read_thread_file(pid_t tid, std::string_view name) {
  return read_whole_file(format_text("/proc/{0}/task/{0}/{1}", tid, name)).value_or("");
}

std::string thread_name(pid_t tid) {
  std::string name = read_proc_file(tid, "comm");
  if (name.ends_with('\n')) name.pop_back();
  return name;
}

std::vector<pid_t> list_ids(const std::string& directory) {
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(directory.c_str()), closedir);
  std::vector<pid_t> ids;
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    if (const auto id = static_cast<pid_t>(first_number(entry->d_name))) ids.push_back(id);
  }
  return ids;
}

std::vector<pid_t> list_threads(pid_t pid) { return list_ids(format_text("/proc/{}/task", pid)); }

bool is_other_folder(const std::string& theirs, const std::string& ours) {
  struct stat their_status {};
  struct stat our_status {};
  return stat(theirs.c_str(), &their_status) == 0 &&
         (stat(ours.c_str(), &our_status) != 0 || our_status.st_dev != their_status.st_dev ||
          our_status.st_ino != their_status.st_ino);
}

pid_t process_of_thread(pid_t tid) {
  return static_cast<pid_t>(first_number(status_field(read_proc_file(tid, "status"), "Tgid")));
}

std::uint64_t take_number(std::string_view& text, int base) {
  skip_blanks(text);
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value, base).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  return value;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::vector<MemoryMapping> parse_mappings(std::string_view maps) {
  constexpr std::size_t kPermissionsWidth = 5;
  std::vector<MemoryMapping> mappings;
  while (!maps.empty()) {
    std::string_view line = take_line(maps);
    MemoryMapping mapping;
    mapping.start = take_number(line, 16);
    mapping.end = take_number(line, 16);
    if (line.size() < kPermissionsWidth) continue;
    mapping.is_writable = line[1] == 'w';
    mapping.is_executable = line[2] == 'x';
    line.remove_prefix(kPermissionsWidth);
    mapping.file_offset = take_number(line, 16);
    const std::uint64_t major_number = take_number(line, 16);
    mapping.device = makedev(major_number, take_number(line, 16));
    mapping.inode = take_number(line);
    skip_blanks(line);
    mapping.path = line;
    for (std::size_t at = 0; (at = mapping.path.find("\\012", at)) != std::string::npos;) {
      mapping.path.replace(at, 4, 1, '\n');
    }
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view kMark = " (deleted)";
  return path.ends_with(kMark) ? path.substr(0, path.size() - kMark.size()) : path;
}

std::string_view status_field(std::string_view status, std::string_view name) {
  while (!status.empty()) {
    std::string_view line = take_line(status);
    if (!line.starts_with(name) || !line.substr(name.size()).starts_with(':')) continue;
    line.remove_prefix(name.size() + 1);
    skip_blanks(line);
    return line;
  }
  return {};
}

}  // namespace callscope
