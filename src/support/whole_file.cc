#include "support/whole_file.h"

#include <fcntl.h>

#include <array>

#include "support/file_descriptor.h"

namespace callscope {

std::optional<std::string> read_whole_file(const std::string& path, std::size_t enough) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 16384> block;
  for (ssize_t size = 0;
       text.size() < enough && (size = read(file.get(), block.data(), block.size())) != 0;) {
    if (size < 0) return std::nullopt;
    text.append(block.data(), size);
  }
  return text;
}

}  // namespace callscope
