#pragma once

#include <cstdint>
#include <string_view>

#include "support/line_reader.h"

namespace callscope {

inline bool is_digit(char character) { return character >= '0' && character <= '9'; }

// Walks through the blank-separated fields of one line of a Callgrind file. Throws Error.
class CallgrindFields {
 public:
  explicit CallgrindFields(std::string_view text) : line_(text), next_(text.begin()) {
    skip_blanks();
  }

  [[nodiscard]] bool at_end() const { return next_ == line_.end(); }

  // Passes over `character` if it comes next.
  bool take(char character) {
    const bool is_next = !at_end() && *next_ == character;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  // Decimal, or hexadecimal after "0x". It may end at a slash, as in `jcnd=3/9`.
  std::uint64_t number() {
    const char* const start = next_;
    std::uint64_t value = 0;
    for (; !at_end() && is_digit(*next_); ++next_) value = value * 10 + (*next_ - '0');
    constexpr std::ptrdiff_t kDigitsThatAlwaysFit = 19;
    if (next_ == start || next_ - start > kDigitsThatAlwaysFit || !(at_end() || *next_ == ' ')) {
      value = unusual_number(start);
    }
    skip_blanks();
    return value;
  }

  // A number, or "+3", "-3" or "*" relative to `base`.
  std::uint64_t position(std::uint64_t base) {
    if (take('+')) return base + number();
    if (take('-')) return base - number();
    if (!take('*')) return number();
    skip_blanks();
    return base;
  }

  // Empty at the end.
  std::string_view word();

 private:
  void skip_blanks() {
    while (!at_end() && is_blank(*next_)) ++next_;
  }
  std::uint64_t unusual_number(const char* start);

  std::string_view line_;
  const char* next_;
};

}  // namespace callscope
