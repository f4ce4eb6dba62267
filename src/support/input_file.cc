#include "support/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/error.h"
#include "support/gzip.h"

namespace callscope {

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : format_text("'{}'", path)),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
  if (!file_) fail(errno);
  if (struct stat status{}; fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode)) {
    stored_size_ = static_cast<std::uint64_t>(status.st_size);
    modified_ = modification_time(status);
  }
}

InputFile::~InputFile() = default;

void InputFile::unpack_gzip() {
  if (gzip_ || first_bytes(kGzipMagic.size()) != kGzipMagic) return;
  gzip_ = std::make_unique<GzipReader>(
      std::exchange(bytes_, {}), [this](std::span<char> buffer) { return read_stored(buffer); },
      name_);
}

std::string_view InputFile::first_bytes(std::size_t count) {
  constexpr std::size_t kBlockBytes = std::size_t{64} << 10U;
  bytes_.reserve(std::min(count, stored_size_) + kBlockBytes);
  while (bytes_.size() < count) {
    const std::size_t known = bytes_.size();
    bytes_.resize(known + kBlockBytes);
    bytes_.resize(known + read_content(std::span(bytes_).subspan(known)));
    if (bytes_.size() == known) break;
  }
  return std::string_view(bytes_).substr(0, count);
}

std::size_t InputFile::read(std::span<char> buffer) {
  if (bytes_handed_out_ == bytes_.size()) return read_content(buffer);
  const std::size_t size = bytes_.copy(buffer.data(), buffer.size(), bytes_handed_out_);
  bytes_handed_out_ += size;
  return size;
}

std::size_t InputFile::read_stored(std::span<char> buffer) {
  while (!at_end_) {
    const ssize_t size = ::read(file_.get(), buffer.data(), buffer.size());
    if (size > 0) return static_cast<std::size_t>(size);
    if (size < 0 && errno != EINTR) fail(errno);
    at_end_ = size == 0;
  }
  return 0;
}

std::size_t InputFile::read_content(std::span<char> buffer) {
  return gzip_ ? gzip_->read(buffer) : read_stored(buffer);
}

void InputFile::fail(int error_number) const {
  throw Error("cannot read {}: {}. Check the name{}.", name_, describe_errno(error_number),
              error_number == EACCES ? " and the permissions" : "");
}

}  // namespace callscope
