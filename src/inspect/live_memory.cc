#include "inspect/live_memory.h"

#include <fcntl.h>
#include <sys/uio.h>

#include "support/file_descriptor.h"

namespace callscope {
namespace {

constexpr std::uint64_t kLivePageBytes = 4096;
constexpr std::uint64_t kRedZoneBytes = 128;

}  // namespace

Bytes read_process_memory(pid_t tid, std::uint64_t address, std::span<std::byte> buffer) {
  const iovec local{buffer.data(), buffer.size()};
  const iovec remote{reinterpret_cast<void*>(address), buffer.size()};
  ssize_t size = process_vm_readv(tid, &local, 1, &remote, 1, 0);
  if (size < 0 && (errno == ENOSYS || errno == EPERM)) {
    // Some kernels and sandboxes leave out that call, yet offer the file.
    const FileDescriptor file(open(format_text("/proc/{}/mem", tid).c_str(), O_RDONLY | O_CLOEXEC));
    size = pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(address));
  }
  return buffer.first(std::max<ssize_t>(size, 0));
}

void LiveMemory::start(pid_t tid, std::span<const MemoryMapping> mappings) {
  tid_ = tid;
  mappings_ = mappings;
  held_ = {};
  is_frozen_ = has_missed_ = false;
  forget_window();
}

void LiveMemory::fetch(std::uint64_t start, std::size_t size) {
  if (size > capacity_) buffer_ = std::make_unique_for_overwrite<std::byte[]>(capacity_ = size);
  held_ = {start, read_process_memory(tid_, start, {buffer_.get(), size})};
}

void LiveMemory::freeze_stack(std::uint64_t stack_pointer, std::size_t most_bytes) {
  const std::uint64_t size = std::min(stack_end(stack_pointer) - stack_pointer, most_bytes);
  fetch(stack_pointer - kRedZoneBytes, size + kRedZoneBytes);
  if (held_.bytes.empty()) fetch(stack_pointer, size);
  is_frozen_ = true;
}

Memory::Window LiveMemory::window_at(std::uint64_t address) {
  constexpr std::size_t kLargestPiece = 256U << 10U;
  if (held_.holds(address)) return held_;
  has_missed_ = is_frozen_;
  if (is_frozen_) return {};
  // A frame's saved registers lie below its return address, which is read first.
  const std::uint64_t start = address - std::min(address % kLivePageBytes, 2 * kRedZoneBytes);
  const bool goes_on = address - held_.start < 2 * held_.bytes.size();
  const bool goes_back = held_.start - address < kLivePageBytes;
  const std::size_t size =
      goes_on || goes_back ? std::min(4 * held_.bytes.size(), kLargestPiece) : 0;
  fetch(start, std::max(size, kLivePageBytes));
  return held_;
}

std::uint64_t LiveMemory::stack_end(std::uint64_t stack_pointer) const {
  return end_of_stack_in(mappings_, stack_pointer);
}

}  // namespace callscope
