#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/file_descriptor.h"

namespace callscope {

class GzipReader;

// In nanoseconds since 1970.
inline std::int64_t modification_time(const struct stat& status) {
  return status.st_mtim.tv_sec * std::int64_t{1'000'000'000} + status.st_mtim.tv_nsec;
}

// A file, a pipe or "-" for standard input, read from the start. Every failure throws Error.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  ~InputFile();

  // If the file is gzip-compressed, all that is read from now on is its content.
  void unpack_gzip();
  // The first `count` bytes, or all of a shorter file. Valid until the next call.
  std::string_view first_bytes(std::size_t count);
  // Goes through the file once without keeping it: fills some of `buffer` and returns how much, or
  // 0 at the end. Do not call first_bytes() afterwards.
  std::size_t read(std::span<char> buffer);

  // For messages: the path in quotes, or "standard input".
  [[nodiscard]] const std::string& name() const { return name_; }
  // These two are known only for a regular file.
  [[nodiscard]] std::uint64_t stored_size() const { return stored_size_; }
  [[nodiscard]] std::optional<std::int64_t> modified() const { return modified_; }
  // Null unless its bytes can be mapped as they are.
  [[nodiscard]] const FileDescriptor* plain_file() const {
    return stored_size_ > 0 && !gzip_ ? &file_ : nullptr;
  }

 private:
  std::size_t read_stored(std::span<char> buffer);
  std::size_t read_content(std::span<char> buffer);
  [[noreturn]] void fail(int error_number) const;

  std::string name_;
  FileDescriptor file_;
  std::uint64_t stored_size_ = 0;
  std::optional<std::int64_t> modified_;
  std::unique_ptr<GzipReader> gzip_;
  std::string bytes_;
  std::size_t bytes_handed_out_ = 0;
  bool at_end_ = false;
};

}  // namespace callscope
