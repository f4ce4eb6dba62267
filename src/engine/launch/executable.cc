#include "engine/launch/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <string_view>

namespace callscope::launch {
namespace {

constexpr int kMaxScriptDepth = 5;
constexpr std::size_t kHeadBytes = 256;  // All that the kernel reads of a `#!` line.
constexpr rlim_t kAddressSpaceNeeded = rlim_t{64} << 30;

int check_runnable(int directory, const std::string& path, int flags, struct stat& status) {
  if (fstatat(directory, path.c_str(), &status, flags) != 0) return errno;
  if (S_ISLNK(status.st_mode)) return ELOOP;
  if (!S_ISREG(status.st_mode)) return EACCES;
  return faccessat(directory, path.c_str(), X_OK, flags | AT_EACCESS) == 0 ? 0 : errno;
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// The interpreter and its one optional argument.
std::vector<std::string> parse_script_line(std::string_view head) {
  const std::string_view line =
      trim(head.substr(2, head.find_first_of(std::string_view("\n\0", 2)) - 2));
  const std::size_t blank = std::min(line.find_first_of(" \t"), line.size());
  std::vector<std::string> words;
  for (const std::string_view word : {line.substr(0, blank), trim(line.substr(blank))}) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

bool limits_address_space() {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < kAddressSpaceNeeded) return true;
  }
  return false;
}

bool has_all_segments(int file, const Elf64_Ehdr& header, const struct stat& status) {
  if (header.e_phentsize != sizeof(Elf64_Phdr) || header.e_phnum == 0) return false;
  const auto size = static_cast<std::uint64_t>(status.st_size);
  return std::ranges::all_of(
             program_headers(file),
             [size](const Elf64_Phdr& segment) {
               return segment.p_type != PT_LOAD ||
                      (segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset);
             }) &&
         header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr) <= size;
}

void inspect_elf(Executable& found, std::string_view head, const struct stat& status) {
  Elf64_Ehdr header{};
  std::memcpy(&header, head.data(), std::min(head.size(), sizeof header));
  if (header.e_ident[EI_CLASS] == ELFCLASS32 &&
      (header.e_machine == EM_386 || header.e_machine == EM_X86_64)) {
    found.obstacle = "it is a 32-bit program, and only x86-64 programs can be counted";
  } else if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) {
    found.obstacle =
        "it is built for another architecture, and only x86-64 programs can be counted";
  } else if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
    found.error = ENOEXEC;
  } else if (!has_all_segments(found.file.get(), header, status)) {
    found.obstacle = "its ELF file is cut short or damaged";
  } else if ((status.st_mode & S_ISUID) != 0 ||
             (status.st_mode & (S_ISGID | S_IXGRP)) == (S_ISGID | S_IXGRP) ||
             fgetxattr(found.file.get(), "security.capability", nullptr, 0) > 0) {
    found.obstacle = "it is setuid, setgid or has capabilities, which it would lose";
  } else if (limits_address_space()) {
    found.obstacle = "`ulimit -v` or `ulimit -d` leaves too little address space for counting";
  } else if (const std::string loader = interpreter_of(found.file.get()); !loader.empty()) {
    struct stat loader_status {};
    found.error = check_runnable(AT_FDCWD, loader, 0, loader_status);
    found.culprit = loader;
  }
}

}  // namespace

std::vector<Elf64_Phdr> program_headers(int file) {
  Elf64_Ehdr header{};
  if (pread(file, &header, sizeof header, 0) != sizeof header) return {};
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  const auto bytes = static_cast<ssize_t>(segments.size() * sizeof(Elf64_Phdr));
  if (pread(file, segments.data(), bytes, static_cast<off_t>(header.e_phoff)) != bytes) return {};
  return segments;
}

std::string interpreter_of(int file) {
  for (const Elf64_Phdr& segment : program_headers(file)) {
    if (segment.p_type != PT_INTERP) continue;
    std::array<char, PATH_MAX> path{};
    if (pread(file, path.data(), path.size() - 1, static_cast<off_t>(segment.p_offset)) > 0)
      return path.data();
  }
  return {};
}

Executable find_executable(int directory, const std::string& path, int flags,
                           const std::string& name, std::vector<std::string> arguments) {
  Executable found;
  found.arguments = std::move(arguments);
  if (found.arguments.empty()) found.arguments.emplace_back();
  std::string current = path;
  std::string current_name = name;
  for (int depth = 0; depth <= kMaxScriptDepth; ++depth) {
    struct stat status {};
    found.error = check_runnable(directory, current, flags, status);
    if (found.error != 0) return found;
    if (current.empty()) current = "/proc/thread-self/fd/" + std::to_string(directory);
    found.file = FileDescriptor(openat(directory, current.c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, kHeadBytes> buffer{};
    const ssize_t size = pread(found.file.get(), buffer.data(), buffer.size() - 1, 0);
    if (size < 0) {
      found.obstacle = "it cannot be read";
      return found;
    }
    const std::string_view head(buffer.data(), size);
    if (head.starts_with(ELFMAG)) {
      inspect_elf(found, head, status);
      return found;
    }
    const auto words =
        head.starts_with("#!") ? parse_script_line(head) : std::vector<std::string>{};
    if (words.empty()) {
      found.error = ENOEXEC;
      return found;
    }
    found.arguments.front() = current_name;
    found.arguments.insert(found.arguments.begin(), words.begin(), words.end());
    found.culprit = current_name = current = words.front();
    directory = AT_FDCWD;
    flags = 0;
  }
  found.error = ELOOP;
  return found;
}

}  // namespace callscope::launch
