#include "support/messages.h"

#include <unistd.h>

#include <string>

#include "support/terminal.h"
#include "support/text.h"
#include "support/write_all.h"

namespace callscope {
namespace {

bool& notes_are_silenced() {
  static bool silenced = false;
  return silenced;
}

void print_message(std::string_view prefix, Style style, std::string_view text) {
  std::string message = styled(prefix, style, wants_colour(STDERR_FILENO)) + ' ';
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    message += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  message += printable(text) + '\n';
  // One write keeps the message whole beside a program's output. A failure has nowhere to go.
  static_cast<void>(write_all(STDERR_FILENO, message));
}

}  // namespace

void set_quiet(bool quiet) { notes_are_silenced() = quiet; }

void print_note(std::string_view text) {
  if (!notes_are_silenced()) print_message("callscope:", Style::kBold, text);
}

void print_warning(std::string_view text) {
  print_message("callscope: warning:", Style::kYellow, text);
}

void print_error(std::string_view text) { print_message("callscope:", Style::kRed, text); }

}  // namespace callscope
