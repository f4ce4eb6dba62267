#include "support/line_reader.h"

#include <algorithm>

namespace callscope {
namespace {

constexpr std::size_t kFirstBufferBytes = std::size_t{128} << 10U;
constexpr std::size_t kLongestLineBytes = std::size_t{64} << 20U;
constexpr std::uint64_t kMostTextBytes = std::uint64_t{64} << 30U;

}  // namespace

LineReader::LineReader(InputFile& input) : input_(input), buffer_(kFirstBufferBytes, '\0') {}

std::string_view LineReader::next_block() {
  filled_ -= block_end_;
  std::memmove(buffer_.data(), buffer_.data() + block_end_, filled_);
  for (block_end_ = 0; block_end_ == 0;) {
    if (std::max(bytes_read_, input_.stored_size()) > kMostTextBytes) {
      throw Error("{} is past the limit of 64 GiB for a text file. Record less.", input_.name());
    }
    if (filled_ >= kLongestLineBytes) {
      throw Error("{}, line {}: it is past the limit of 64 MiB for a line. Check the file.",
                  input_.name(), line_number_ + 1);
    }
    if (filled_ == buffer_.size()) buffer_.resize(2 * filled_);
    std::size_t size = input_.read(std::span(buffer_).subspan(filled_));
    bytes_read_ += size;
    if (size == 0 && filled_ == 0) return {};
    if (size == 0) buffer_[filled_ + size++] = '\n';
    const std::size_t newline = std::string_view(buffer_).substr(filled_, size).rfind('\n');
    if (newline != std::string_view::npos) block_end_ = filled_ + newline + 1;
    filled_ += size;
  }
  const std::string_view block(buffer_.data(), block_end_);
  refuse_lone_returns(block);
  return block;
}

// Where they end the lines, a whole file would pass for one long name.
void LineReader::refuse_lone_returns(std::string_view block) const {
  for (std::size_t at = block.find('\r'); at != std::string_view::npos; at = block.find('\r', at)) {
    while (is_blank(block[at])) ++at;
    if (block[at] == '\n') continue;
    const auto earlier_lines = std::count(block.begin(), block.begin() + at, '\n');
    throw Error("{}, line {}: it holds a carriage return. Save the file with LF or CRLF line ends.",
                input_.name(), line_number_ + 1 + static_cast<std::uint64_t>(earlier_lines));
  }
}

}  // namespace callscope
