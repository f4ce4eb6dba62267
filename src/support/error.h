#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace callscope {

// A failure to show the user as it is. Its text names the file, the cause and what to do.
class Error : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace callscope
