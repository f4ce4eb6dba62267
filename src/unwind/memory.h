#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "symbols/address_ranges.h"
#include "symbols/byte_reader.h"

namespace callscope {

// The memory of a little-endian process, or the part of it that was kept.
class Memory {
 public:
  virtual ~Memory() = default;

  // Of up to 8 bytes.
  std::optional<std::uint64_t> read_number(std::uint64_t address, unsigned size) {
    const std::uint64_t offset = address - window_.start;
    if (offset >= window_.bytes.size() || window_.bytes.size() - offset < 8) [[unlikely]]
      return read_number_slowly(address, size);
    std::uint64_t value = 0;
    std::memcpy(&value, window_.bytes.data() + offset, 8);
    return value & (~0ULL >> (64 - 8 * size));
  }

  // Fills `buffer` as far as the memory goes on, and returns that part.
  Bytes read(std::uint64_t address, std::span<std::byte> buffer);
  // Up to a NUL, and no longer than a path.
  std::string read_string(std::uint64_t address);

  // The end of the mapping that holds a stack, if that is known.
  [[nodiscard]] virtual std::uint64_t stack_end(std::uint64_t /*stack_pointer*/) const {
    return kEndOfAddresses;
  }

 protected:
  struct Window {
    std::uint64_t start = 0;
    Bytes bytes;

    [[nodiscard]] bool holds(std::uint64_t address) const { return address - start < bytes.size(); }
  };

  // Bytes that include `address`, if it can be read. They must last until the next call.
  virtual Window window_at(std::uint64_t address) = 0;
  void forget_window() { window_ = {}; }

 private:
  std::optional<std::uint64_t> read_number_slowly(std::uint64_t address, unsigned size);

  Window window_;
};

// The top of one stack, as it was copied.
class StackCopy : public Memory {
 public:
  StackCopy(std::uint64_t start, Bytes bytes) : copy_{start, bytes} {}

 private:
  Window window_at(std::uint64_t /*address*/) override { return copy_; }

  Window copy_;
};

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace callscope
