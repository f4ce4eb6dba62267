#include "unwind/memory.h"

#include <climits>

namespace callscope {

Bytes Memory::read(std::uint64_t address, std::span<std::byte> buffer) {
  std::size_t done = 0;
  while (done < buffer.size()) {
    if (!window_.holds(address + done)) window_ = window_at(address + done);
    if (!window_.holds(address + done)) break;
    const Bytes part =
        clamp_bytes(window_.bytes, address + done - window_.start, buffer.size() - done);
    std::memcpy(buffer.data() + done, part.data(), part.size());
    done += part.size();
  }
  return buffer.first(done);
}

std::string Memory::read_string(std::uint64_t address) {
  std::array<std::byte, PATH_MAX> buffer{};
  return std::string(string_at(read(address, buffer), 0));
}

std::optional<std::uint64_t> Memory::read_number_slowly(std::uint64_t address, unsigned size) {
  std::uint64_t value = 0;
  if (read(address, std::as_writable_bytes(std::span(&value, 1)).first(size)).size() < size) {
    return std::nullopt;
  }
  return value;
}

}  // namespace callscope
