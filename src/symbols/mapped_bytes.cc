#include "symbols/mapped_bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace callscope {

FileDescriptor open_for_mapping(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  const int mode = S_ISREG(status.st_mode) ? O_RDONLY | O_NONBLOCK : O_PATH;
  return FileDescriptor(open(path.c_str(), mode | O_CLOEXEC));
}

MappedBytes MappedBytes::of_file(const FileDescriptor& file, const std::string& path) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throw Error("{}: {}", path, describe_errno(errno));
  if (!S_ISREG(status.st_mode)) throw Error("{}: not a regular file", path);

  MappedBytes mapped;
  mapped.version_ = format_text("{}:{}:{}:{}.{}", status.st_dev, status.st_ino, status.st_size,
                                status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return mapped;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw Error("{}: cannot map it: {}", path, describe_errno(errno));
  mapped.bytes_ = {static_cast<std::byte*>(start), size};
  return mapped;
}

MappedBytes MappedBytes::allocate(std::size_t size, Use use) {
  MappedBytes mapped;
  if (size == 0) return mapped;
  // One fault for all pages is quicker. A large size may be the claim of a corrupt file.
  constexpr std::size_t kLargestPopulated = std::size_t{8} << 20U;
  const bool populates = use == Use::kWhole && size <= kLargestPopulated;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (populates ? MAP_POPULATE : 0);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED) throw MalformedData("its {} bytes do not fit in memory", size);
  mapped.bytes_ = {static_cast<std::byte*>(start), size};
  return mapped;
}

MappedBytes MappedBytes::copy_of(Bytes bytes) {
  MappedBytes copy = allocate(bytes.size(), Use::kWhole);
  std::copy(bytes.begin(), bytes.end(), copy.writable_data());
  return copy;
}

void MappedBytes::detach_from_file() {
  MappedBytes copy = copy_of(bytes_);
  std::swap(bytes_, copy.bytes_);
}

MappedBytes::~MappedBytes() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace callscope
