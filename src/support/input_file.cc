#include "support/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "support/error.h"

namespace callscope {

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : format_text("'{}'", path)),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
  if (!file_) fail(errno);
}

std::string_view InputFile::first_bytes(std::size_t count) {
  if (struct stat status{}; fstat(file_.get(), &status) == 0) {
    bytes_.reserve(std::min(count, static_cast<std::size_t>(status.st_size)));
  }
  std::array<char, std::size_t{64} << 10U> block{};
  while (bytes_.size() < count && !at_end_) {
    const ssize_t size = read(file_.get(), block.data(), block.size());
    if (size < 0 && errno != EINTR) fail(errno);
    if (size > 0) bytes_.append(block.data(), static_cast<std::size_t>(size));
    at_end_ = size == 0;
  }
  return std::string_view(bytes_).substr(0, count);
}

void InputFile::fail(int error_number) const {
  throw Error("cannot read {}: {}. Check the name{}.", name_, describe_errno(error_number),
              error_number == EACCES ? " and the permissions" : "");
}

}  // namespace callscope
