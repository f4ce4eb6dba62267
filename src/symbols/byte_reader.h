// The one bounds-checked reader under every parser of ELF, unwind and DWARF data.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "support/error.h"

namespace callscope {

using Bytes = std::span<const std::byte>;

// Bytes that break their format. Whoever catches it knows the file, and adds its name.
class MalformedData : public Error {
 public:
  using Error::Error;
};

// The part of [offset, offset + size) that lies within `bytes`.
Bytes clamp_bytes(Bytes bytes, std::uint64_t offset, std::uint64_t size);

// The string at `offset` of a string table. Empty if it starts or ends outside the table.
std::string_view string_at(Bytes table, std::uint64_t offset);

// Every read throws MalformedData rather than pass the end.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(Bytes bytes, std::endian order = std::endian::little)
      : begin_(bytes.data()), next_(begin_), end_(begin_ + bytes.size()), order_(order) {}

  [[nodiscard]] std::uint64_t offset() const { return next_ - begin_; }
  [[nodiscard]] std::uint64_t remaining() const { return end_ - next_; }
  [[nodiscard]] bool at_end() const { return next_ == end_; }

  // A reader of the same bytes that stands at `position`.
  [[nodiscard]] ByteReader at(std::uint64_t position) const {
    ByteReader moved = *this;
    moved.next_ = begin_;
    moved.skip(position);
    return moved;
  }

  // Skips `size` bytes and returns a reader of just those. Its offsets count as this one's do.
  ByteReader take(std::uint64_t size) {
    ByteReader part = *this;
    skip(size);
    part.end_ = next_;
    return part;
  }

  void skip(std::uint64_t size) {
    if (size > remaining()) [[unlikely]]
      fail_past_end(size);
    next_ += size;
  }

  Bytes bytes(std::uint64_t size) {
    skip(size);
    return {next_ - size, size};
  }

  std::uint8_t u8() { return load<std::uint8_t>(); }
  std::uint16_t u16() {
    return swaps() ? __builtin_bswap16(load<std::uint16_t>()) : load<std::uint16_t>();
  }
  std::uint32_t u32() {
    return swaps() ? __builtin_bswap32(load<std::uint32_t>()) : load<std::uint32_t>();
  }
  std::uint64_t u64() {
    return swaps() ? __builtin_bswap64(load<std::uint64_t>()) : load<std::uint64_t>();
  }

  // An unsigned number of up to 8 bytes.
  std::uint64_t number(unsigned size) {
    if (size == 4) return u32();
    return size == 8 ? u64() : number_bytewise(size);
  }

  std::uint64_t uleb() {
    const std::uint8_t first = u8();
    return first < 0x80 ? first : finish_leb(first, false);
  }
  std::int64_t sleb() { return static_cast<std::int64_t>(finish_leb(u8(), true)); }

  // A NUL-terminated string, without the NUL.
  std::string_view string();

 private:
  template <typename Number>
  Number load() {
    Number value = 0;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  [[nodiscard]] bool swaps() const { return order_ != std::endian::native; }
  std::uint64_t number_bytewise(unsigned size);
  std::uint64_t finish_leb(std::uint8_t first, bool is_signed);
  [[noreturn]] void fail_past_end(std::uint64_t size) const;

  const std::byte* begin_ = nullptr;
  const std::byte* next_ = nullptr;
  const std::byte* end_ = nullptr;
  std::endian order_ = std::endian::little;
};

// A length-prefixed record, as DWARF and .eh_frame have them.
struct Record {
  ByteReader body;
  std::uint8_t offset_size = 4;  // 8 in the 64-bit format.
};

Record take_record(ByteReader& reader);

}  // namespace callscope
