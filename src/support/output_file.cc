#include "support/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "support/write_all.h"

namespace callscope {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBufferBytes = std::size_t{64} << 10U;
constexpr int kMostLinks = 40;  // The kernel's own limit.
constexpr mode_t kNewFileMode = 0666;

fs::path directory_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// N for a path like /proc/self/fd/N or /dev/fd/N.
std::optional<int> own_descriptor(const fs::path& path) {
  const std::string name = path.filename();
  int number = 0;
  const char* end = name.data() + name.size();
  if (name.empty() || std::from_chars(name.data(), end, number).ptr != end) return std::nullopt;
  std::error_code ignored;
  if (!fs::equivalent(directory_of(path), "/proc/self/fd", ignored)) return std::nullopt;
  return number;
}

// Unlike realpath, this follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  for (int links = 0; links < kMostLinks && !own_descriptor(path); ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = directory_of(path) / target;
  }
  return path;
}

// If a standard stream is closed, a new file takes its number and would receive our messages.
FileDescriptor above_standard_streams(int number) {
  FileDescriptor file(number);
  if (!file || number > STDERR_FILENO) return file;
  return FileDescriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

std::string link_to(const FileDescriptor& file) {
  return format_text("/proc/self/fd/{}", file.get());
}

// The time tells apart equal process ids on machines that share a directory.
std::string unique_hidden_name() {
  return format_text(".callscope-{}-{:x}.tmp", getpid(),
                     std::chrono::system_clock::now().time_since_epoch().count());
}

std::string_view advice_for(int error_number) {
  switch (error_number) {
    case ENOSPC:
    case EDQUOT:
      return "Free some space or write somewhere else.";
    case EFBIG:
      return "Raise the limit that 'ulimit -f' shows.";
    case ENOENT:
      return "Create its directory or choose another name with -o.";
    case EISDIR:
      return "Name a file with -o.";
    default:
      return "Choose another output with -o.";
  }
}

}  // namespace

std::optional<int> descriptor_named(const std::string& path) {
  return path == "-" ? STDOUT_FILENO : own_descriptor(follow_links(path));
}

bool is_stream(const std::string& path) {
  std::error_code missing;
  return descriptor_named(path) || fs::is_other(path, missing);
}

OutputFile::OutputFile(std::string path, Previous previous)
    : path_(std::move(path)), previous_(previous) {
  if (path_.empty()) throw Error("the output name is empty. Name a file with -o.");
  if (const auto number = descriptor_named(path_)) {
    share_descriptor(*number);
    return;
  }
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  if (exists && !S_ISREG(existing.st_mode)) {
    file_ = above_standard_streams(open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    if (!file_) fail(errno);
    return;
  }
  // A rename would get past a read-only file, but its owner meant to protect it.
  if (exists && faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) != 0) fail(errno);
  const fs::path target = follow_links(path_);
  final_name_ = target.filename();
  open_replacement(directory_of(target));
  if (exists) fchmod(file_.get(), existing.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (!temporary_name_.empty()) unlinkat(directory_.get(), temporary_name_.c_str(), 0);
}

// Opening it anew would lose the position that the shell's `>` or `>>` shares with others.
void OutputFile::share_descriptor(int number) {
  is_standard_output_ = number == STDOUT_FILENO;
  file_ = FileDescriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!file_ || (fcntl(file_.get(), F_GETFL) & O_ACCMODE) == O_RDONLY) fail(EBADF);
}

void OutputFile::open_replacement(const std::string& directory) {
  directory_ = above_standard_streams(open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!directory_) fail(errno);
  const auto create = [&](const std::string& name, int flags) {
    return above_standard_streams(
        openat(directory_.get(), name.c_str(), flags | O_WRONLY | O_CLOEXEC, kNewFileMode));
  };
  file_ = create(".", O_TMPFILE);
  if (file_ && access(link_to(file_).c_str(), F_OK) == 0) return;
  // NFS has no nameless files, and without /proc they cannot be given a name.
  const std::string name = unique_hidden_name();
  file_ = create(name, O_CREAT | O_EXCL);
  if (!file_) fail(errno);
  temporary_name_ = name;
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  if (bytes.size() > kBufferBytes) {
    write_through(bytes);
  } else {
    buffer_ += bytes;
  }
}

void OutputFile::flush() {
  if (!buffer_.empty()) write_through(buffer_);
  buffer_.clear();
}

void OutputFile::write_through(std::string_view bytes) {
  if (const int failure = write_all(file_.get(), bytes); failure != 0) fail(failure);
}

void OutputFile::commit() {
  flush();
  if (directory_ && temporary_name_.empty()) {
    const std::string name = unique_hidden_name();
    if (linkat(AT_FDCWD, link_to(file_).c_str(), directory_.get(), name.c_str(),
               AT_SYMLINK_FOLLOW) != 0) {
      fail(errno);
    }
    temporary_name_ = name;
  }
  // A network file system may tell of a full disk only now.
  if (close(file_.release()) != 0 && errno != EINTR) fail(errno);
  if (directory_) move_into_place();
}

void OutputFile::move_into_place() {
  const auto move = [&](const std::string& from, const std::string& to) {
    return renameat(directory_.get(), from.c_str(), directory_.get(), to.c_str()) == 0;
  };
  const std::string old_name = final_name_ + ".old";
  const bool displaced = previous_ == Previous::kKeepAsOld && move(final_name_, old_name);
  const bool has_room = previous_ == Previous::kReplace || displaced || errno == ENOENT;
  if (has_room && move(temporary_name_, final_name_)) {
    temporary_name_.clear();
    return;
  }
  const std::string cause = describe_errno(errno);
  if (displaced) move(old_name, final_name_);
  // The file is whole and may have taken hours, so it stays.
  throw Error("cannot {} '{}': {}. The new file is beside it, as '{}'.",
              has_room ? "replace" : "keep a .old copy of", path_, cause,
              std::exchange(temporary_name_, {}));
}

void OutputFile::fail(int error_number) const {
  if (!is_standard_output_) {
    throw Error("cannot write '{}': {}. {}", path_, describe_errno(error_number),
                advice_for(error_number));
  }
  if (error_number == EPIPE) throw OutputClosed();
  throw Error("cannot write standard output: {}. Redirect it somewhere else.",
              describe_errno(error_number));
}

void print_output(std::string_view text) {
  OutputFile output("-");
  output.write(text);
  output.commit();
}

}  // namespace callscope
