#include "formats/callgrind_fields.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"

namespace callscope {

std::string_view CallgrindFields::word() {
  const std::string_view text(next_, std::find_if(next_, line_.end(), is_blank));
  next_ = text.end();
  skip_blanks();
  return text;
}

std::uint64_t CallgrindFields::unusual_number(const char* start) {
  next_ = std::find_if(start, line_.end(), [](char byte) { return is_blank(byte) || byte == '/'; });
  const std::string_view text(start, next_);
  if (text == ".") return 0;  // As old Cachegrind files spell it.
  if (text.empty()) throw Error("a number is missing in {}. Is the file cut?", excerpt(line_));
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  std::uint64_t value = 0;
  const auto [end, failure] =
      std::from_chars(start + (is_hexadecimal ? 2 : 0), next_, value, is_hexadecimal ? 16 : 10);
  if (failure != std::errc() || end != next_) {
    throw Error("{} is no whole number of at most 64 bits. Correct it.", excerpt(text));
  }
  return value;
}

}  // namespace callscope
