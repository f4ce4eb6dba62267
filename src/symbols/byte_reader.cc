#include "symbols/byte_reader.h"

#include <algorithm>

namespace callscope {

Bytes clamp_bytes(Bytes bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset >= bytes.size()) return {};
  return bytes.subspan(offset, std::min<std::uint64_t>(size, bytes.size() - offset));
}

std::string_view string_at(Bytes table, std::uint64_t offset) {
  if (offset >= table.size()) return {};
  const char* start = reinterpret_cast<const char*>(table.data()) + offset;
  const auto* end = static_cast<const char*>(std::memchr(start, 0, table.size() - offset));
  return end == nullptr ? std::string_view() : std::string_view(start, end - start);
}

std::string_view ByteReader::string() {
  const std::string_view text = string_at({next_, end_}, 0);
  skip(text.size());
  if (u8() != 0) throw MalformedData("the string at offset {:#x} has no end", offset() - 1);
  return text;
}

std::uint64_t ByteReader::number_bytewise(unsigned size) {
  if (size > 8) throw MalformedData("the number at offset {:#x} has {} bytes", offset(), size);
  std::uint64_t value = 0;
  for (unsigned index = 0; index < size; ++index) {
    const unsigned place = order_ == std::endian::little ? index : size - 1 - index;
    value |= std::uint64_t{u8()} << (8 * place);
  }
  return value;
}

std::uint64_t ByteReader::finish_leb(std::uint8_t first, bool is_signed) {
  std::uint64_t value = first & 0x7fU;
  unsigned shift = 7;
  std::uint8_t last = first;
  while (last >= 0x80) {
    last = u8();
    if (shift >= 64) continue;  // Padding is legal.
    value |= std::uint64_t{last & 0x7fU} << shift;
    shift += 7;
  }
  if (is_signed && shift < 64 && (last & 0x40U) != 0) value |= ~std::uint64_t{0} << shift;
  return value;
}

void ByteReader::fail_past_end(std::uint64_t size) const {
  throw MalformedData("{} bytes at offset {:#x} pass the end of the data", size, offset());
}

Record take_record(ByteReader& reader) {
  constexpr std::uint32_t kLongFormat = 0xffffffff;
  const std::uint32_t length = reader.u32();
  if (length == kLongFormat) return {reader.take(reader.u64()), 8};
  return {reader.take(length), 4};
}

}  // namespace callscope
