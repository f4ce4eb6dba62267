#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace callscope {

// fmt::vformat, compiled once: it adds seconds to every file that instantiates it.
std::string format_packed(fmt::string_view format, fmt::format_args arguments);

// fmt::format, but quick to compile.
template <typename... Arguments>
std::string format_text(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return format_packed(format, fmt::make_format_args(arguments...));
}

// A failure to show the user as it is. Its text names the file, the cause and what to do.
class Error : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(format_packed(format, fmt::make_format_args(arguments...))) {}
};

// Runs `work`, and starts the text of any Error from it with the name of the file at fault.
template <typename Work>
auto blaming(const std::string& file_name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}", file_name, error.what());
  }
}

// The C library's words for an errno value, such as "No such file or directory".
std::string describe_errno(int number);

}  // namespace callscope
