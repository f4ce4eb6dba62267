#include "cli/live_screen.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <tuple>

#include "support/write_all.h"

namespace callscope {

LiveScreen::LiveScreen() {
  if (termios settings{}; tcgetattr(STDIN_FILENO, &settings) == 0) {
    keyboard_settings_ = settings;
    settings.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    settings.c_cc[VMIN] = settings.c_cc[VTIME] = 0;
    settings.c_cc[VSUSP] = _POSIX_VDISABLE;  // The shell would get a terminal without echo.
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
  }
  std::ignore = write_all(STDOUT_FILENO, "\x1b[?1049h\x1b[?25l");  // The second screen, no cursor.
}

LiveScreen::~LiveScreen() {
  std::ignore = write_all(STDOUT_FILENO, "\x1b[?25h\x1b[?1049l");
  if (keyboard_settings_) tcsetattr(STDIN_FILENO, TCSANOW, &*keyboard_settings_);
}

std::size_t LiveScreen::lines() {
  constexpr std::size_t kUsualLines = 24;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row
                                                                         : kUsualLines;
}

int LiveScreen::keyboard() const { return keyboard_settings_ ? STDIN_FILENO : -1; }

char LiveScreen::take_key() const {
  char key = 0;
  return keyboard_settings_ && read(STDIN_FILENO, &key, 1) == 1 ? key : '\0';
}

}  // namespace callscope
