#include "support/error.h"

#include <fmt/format.h>

#include <system_error>

namespace callscope {

std::string format_packed(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

std::string describe_errno(int number) { return std::generic_category().message(number); }

}  // namespace callscope
