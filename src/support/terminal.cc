#include "support/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "support/environment.h"
#include "support/error.h"

namespace callscope {

bool wants_colour(int descriptor) {
  return isatty(descriptor) != 0 && environment_variable("NO_COLOR").value_or("").empty() &&
         environment_variable("TERM") != "dumb";
}

std::optional<std::size_t> terminal_columns(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

std::string styled(std::string_view text, Style style, bool colour) {
  if (!colour || style == Style::kPlain) return std::string(text);
  return format_text("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

}  // namespace callscope
