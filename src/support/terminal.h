#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace callscope {

// The values are the terminal's own codes.
enum class Style { kPlain = 0, kBold = 1, kDim = 2, kRed = 31, kYellow = 33 };

// True on a terminal, unless NO_COLOR or TERM=dumb says otherwise.
bool wants_colour(int descriptor);

// The width of a terminal, and nothing for a file or a pipe.
std::optional<std::size_t> terminal_columns(int descriptor);

std::string styled(std::string_view text, Style style, bool colour);

}  // namespace callscope
