#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

namespace callscope::engine {

// Joins `parts` into a fixed buffer, cut to fit and ended by a NUL. It needs no libc.
inline void store_text(std::span<char> buffer, std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const std::string_view part : parts) {
    for (const char character : part) {
      if (size + 1 < buffer.size()) buffer[size++] = character;
    }
  }
  buffer[size] = '\0';
}

}  // namespace callscope::engine
