#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/input_file.h"

namespace callscope {

inline bool is_blank(char character) {
  return character == ' ' || character == '\t' || character == '\r';
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  if (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  return text;
}

// Without blanks at either end, and without a byte-order mark.
inline std::string_view trimmed(std::string_view text) {
  text = without_byte_order_mark(text);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

// Goes through a text file in constant memory.
class LineReader {
 public:
  explicit LineReader(InputFile& input);

  // Calls take(line) with each line that is not blank, trimmed. The text is valid during the call.
  // An Error from `take` gets the file's name and the line's number.
  template <typename Take>
  void for_each(Take take) {
    for (std::string_view block = next_block(); !block.empty(); block = next_block()) {
      blame_line([&] {
        while (!block.empty()) {
          const std::size_t end = block.find('\n');
          const std::string_view line = trimmed({block.data(), end});
          block.remove_prefix(end + 1);
          ++line_number_;
          if (!line.empty()) take(line);
        }
      });
    }
  }

  // Likewise for other work, such as a check at the end.
  template <typename Work>
  void blame_line(Work work) const {
    try {
      work();
    } catch (const Error& error) {
      throw Error("{}, line {}: {}", input_.name(), line_number_, error.what());
    }
  }

  // At least up to the end of the current line.
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  // Whole lines, each with its newline, or nothing at the end.
  std::string_view next_block();
  void refuse_lone_returns(std::string_view block) const;

  InputFile& input_;
  std::string buffer_;
  std::size_t filled_ = 0;
  std::size_t block_end_ = 0;
  std::uint64_t line_number_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace callscope
