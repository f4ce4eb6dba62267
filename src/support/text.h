// Names and paths come from binaries and may hold any byte. These keep them text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace callscope {

// One line of valid UTF-8: control characters and stray bytes become escapes such as `\x1b`.
std::string printable(std::string_view text);

// The number of characters in valid UTF-8.
std::size_t character_count(std::string_view text);

// At most `width` characters of valid UTF-8, with "..." in place of the middle of a longer text.
std::string elide_middle(std::string_view text, std::size_t width);

// A short, printable piece of a file in quotes, for a message.
std::string excerpt(std::string_view text);

std::size_t common_prefix_length(std::string_view left, std::string_view right);

void append_number(std::string& text, std::uint64_t number, int base = 10);

// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);

// A share such as "12.3%". Only all is "100.0%", and only nothing is "0.0%".
std::string percent_of(std::uint64_t part, std::uint64_t total);

// Such as "0.25", "12.3" or "1,234", for a number that is not negative.
std::string three_digits(double number);

// Such as "12.3 ms".
std::string duration_text(double nanoseconds);

// "1 function" or "1,200 functions".
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural);

// What follows the last slash.
std::string_view base_name(std::string_view path);

}  // namespace callscope
