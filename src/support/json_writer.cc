#include "support/json_writer.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace callscope {

JsonWriter& JsonWriter::key(std::string_view name) {
  separate(depth_ == 1 && previous_ == Previous::kValue);
  append_quoted(name);
  buffer_ += ": ";
  previous_ = Previous::kKey;
  return *this;
}

void JsonWriter::text(std::string_view value) {
  separate(false);
  append_quoted(value);
}

void JsonWriter::number(std::uint64_t value) {
  separate(false);
  append_number(buffer_, value);
}

void JsonWriter::real(double value) {
  literal(std::isfinite(value) ? format_text("{}", value) : "null");
}

void JsonWriter::literal(std::string_view json) {
  separate(false);
  buffer_ += json;
}

void JsonWriter::texts(const std::vector<std::string>& values) {
  array(values, [this](const std::string& value) { text(value); });
}

void JsonWriter::open(char bracket) {
  separate(bracket == '{' && previous_ != Previous::kKey);
  buffer_ += bracket;
  previous_ = Previous::kBracket;
  ++depth_;
}

void JsonWriter::close(char bracket) {
  buffer_ += bracket;
  previous_ = Previous::kValue;
  if (--depth_ == 0 && output_ != nullptr) output_->write(std::exchange(buffer_, {}) + '\n');
}

void JsonWriter::separate(bool starts_line) {
  constexpr std::size_t kBufferBytes = 4096;
  if (buffer_.size() > kBufferBytes && output_ != nullptr) {
    output_->write(buffer_);
    buffer_.clear();
  }
  if (previous_ == Previous::kValue) buffer_ += starts_line ? "," : ", ";
  if (starts_line) buffer_.append(1, '\n').append(depth_, ' ');
  previous_ = Previous::kValue;
}

void JsonWriter::append_quoted(std::string_view text) {
  const auto is_plain = [](char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  };
  if (std::all_of(text.begin(), text.end(), is_plain)) {
    buffer_.append(1, '"').append(text).push_back('"');
  } else {
    buffer_ += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

}  // namespace callscope
