#pragma once

#include <termios.h>

#include <cstddef>
#include <optional>

namespace callscope {

// Takes over the terminal for a view that is drawn again and again, and gives it back as it was.
class LiveScreen {
 public:
  LiveScreen();
  LiveScreen(const LiveScreen&) = delete;
  LiveScreen& operator=(const LiveScreen&) = delete;
  ~LiveScreen();

  // Moves to the top and clears the screen.
  static constexpr const char* kClear = "\x1b[H\x1b[J";

  [[nodiscard]] static std::size_t lines();
  // -1 unless keys can be read.
  [[nodiscard]] int keyboard() const;
  // 0 if none was pressed.
  [[nodiscard]] char take_key() const;

 private:
  std::optional<termios> keyboard_settings_;
};

}  // namespace callscope
