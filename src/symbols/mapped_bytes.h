#pragma once

#include <string>
#include <utility>

#include "support/file_descriptor.h"
#include "symbols/byte_reader.h"

namespace callscope {

// Sets errno if it owns nothing. Binaries supply these paths, so a FIFO or a device is only named,
// never opened: that could block, or have effects.
FileDescriptor open_for_mapping(const std::string& path);

// Owns a memory mapping. Its bytes stay in place when it moves, and cost memory only once they are
// touched.
class MappedBytes {
 public:
  enum class Use { kInPart, kWhole };

  // Read-only. Throws Error, naming `path`, for anything but a regular file.
  static MappedBytes of_file(const FileDescriptor& file, const std::string& path);
  // Zeroed and writable. Throws MalformedData if there is no room: files state these sizes.
  static MappedBytes allocate(std::size_t size, Use use = Use::kInPart);
  static MappedBytes copy_of(Bytes bytes);

  MappedBytes() = default;
  MappedBytes(MappedBytes&& other) noexcept { *this = std::move(other); }
  MappedBytes& operator=(MappedBytes&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(version_, other.version_);
    return *this;
  }
  MappedBytes(const MappedBytes&) = delete;
  MappedBytes& operator=(const MappedBytes&) = delete;
  ~MappedBytes();

  // Moves the bytes to plain memory, where writes to the file cannot reach them.
  void detach_from_file();

  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] std::byte* writable_data() { return bytes_.data(); }
  // Text that changes whenever the file is written or replaced. Empty for plain memory.
  [[nodiscard]] const std::string& version() const { return version_; }

 private:
  std::span<std::byte> bytes_;
  std::string version_;
};

}  // namespace callscope
