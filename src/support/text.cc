#include "support/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "support/error.h"

namespace callscope {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

// C0 and C1 controls, and the characters that break a line or reorder it.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// The length of the harmless, well-formed character that starts `text`, or 0.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return is_control(lead) ? 0 : 1;
  if (lead < 0xc0 || lead >= 0xf8) return 0;
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (text.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> kLowestOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool well_formed = code >= kLowestOfLength[length] && code <= 0x10ffff && !is_surrogate;
  return well_formed && !is_control(code) ? length : 0;
}

std::size_t offset_of_character(std::string_view text, std::size_t index) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (!is_continuation(text[offset]) && index-- == 0) return offset;
  }
  return text.size();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  std::size_t clean = 0;
  while (clean < text.size()) {
    const std::size_t length = printable_length(text.substr(clean));
    clean += length;
    if (length > 0) continue;
    result += text.substr(0, clean);
    result += format_text("\\x{:02x}", static_cast<unsigned char>(text[clean]));
    text.remove_prefix(clean + 1);
    clean = 0;
  }
  result += text;
  return result;
}

std::size_t character_count(std::string_view text) {
  return text.size() -
         static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

std::string elide_middle(std::string_view text, std::size_t width) {
  constexpr std::string_view kDots = "...";
  const std::size_t count = character_count(text);
  if (count <= std::max(width, kDots.size())) return std::string(text);
  const std::size_t kept = width - std::min(width, kDots.size());
  const std::size_t tail = kept * 2 / 3;  // A qualified name says most at its end.
  return format_text("{}{}{}", text.substr(0, offset_of_character(text, kept - tail)), kDots,
                     text.substr(offset_of_character(text, count - tail)));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return format_text("'{}{}'", printable(text.substr(0, kLongest)),
                     text.size() > kLongest ? "..." : "");
}

std::size_t common_prefix_length(std::string_view left, std::string_view right) {
  constexpr std::size_t kStep = 16;
  const std::size_t most = std::min(left.size(), right.size());
  std::size_t length = 0;
  while (length + kStep <= most && std::memcmp(&left[length], &right[length], kStep) == 0) {
    length += kStep;
  }
  while (length < most && left[length] == right[length]) ++length;
  return length;
}

void append_number(std::string& text, std::uint64_t number, int base) {
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number, base).ptr;
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string percent_of(std::uint64_t part, std::uint64_t total) {
  if (part == 0 || total == 0) return "0.0%";
  auto tenths = std::llround(static_cast<long double>(part) / total * 1000);
  if (tenths == 0) return "<0.1%";
  if (part < total) tenths = std::min(tenths, 999LL);
  return format_text("{}.{}%", tenths / 10, tenths % 10);
}

std::string duration_text(double nanoseconds) {
  constexpr std::array<const char*, 4> kUnits{"ns", "us", "ms", "s"};
  std::size_t unit = 0;
  for (; unit + 1 < kUnits.size() && nanoseconds >= 999.5; ++unit) nanoseconds /= 1000;
  return format_text("{} {}", three_digits(nanoseconds), kUnits[unit]);
}

std::string three_digits(double number) {
  if (number >= 999.5 && number < 1e19)
    return with_commas(static_cast<std::uint64_t>(std::round(number)));
  const int decimals = number >= 99.95 || number == 0 ? 0 : (number >= 9.995 ? 1 : 2);
  return format_text("{:.{}f}", number, decimals);
}

std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural) {
  return format_text("{} {}", with_commas(number), number == 1 ? singular : plural);
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace callscope
