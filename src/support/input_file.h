#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/file_descriptor.h"

namespace callscope {

// A file, a pipe or "-" for standard input, read from the start. Every failure throws Error.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  // The first `count` bytes, or all of a shorter file. Valid until the next call.
  std::string_view first_bytes(std::size_t count);
  // For messages: the path in quotes, or "standard input".
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  [[noreturn]] void fail(int error_number) const;

  std::string name_;
  FileDescriptor file_;
  std::string bytes_;
  bool at_end_ = false;
};

}  // namespace callscope
