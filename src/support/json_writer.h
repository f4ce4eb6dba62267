#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/output_file.h"

namespace callscope {

// Writes one JSON document as it goes, since a tree's millions of rows would not fit in memory.
// Each object in an array starts a line. The text is ASCII, so it is safe on a terminal too, and
// bytes that are no UTF-8 become U+FFFD.
class JsonWriter {
 public:
  explicit JsonWriter(OutputFile& output) : output_(&output) {}
  // Keeps the document for take_text().
  JsonWriter() = default;
  std::string take_text() { return std::move(buffer_); }

  // Inside an object, each value follows its key: json.key("calls").number(3).
  JsonWriter& key(std::string_view name);
  void text(std::string_view value);
  void number(std::uint64_t value);
  // Null unless it is finite.
  void real(double value);
  void boolean(bool value) { literal(value ? "true" : "false"); }
  // Any value that is JSON already.
  void literal(std::string_view json);

  template <typename WriteMembers>
  void object(WriteMembers write_members) {
    open('{');
    write_members();
    close('}');
  }

  template <typename Items, typename WriteItem>
  void array(const Items& items, WriteItem write_item) {
    open('[');
    for (const auto& item : items) write_item(item);
    close(']');
  }

  template <typename Items, typename WriteMembers>
  void objects(const Items& items, WriteMembers write_members) {
    array(items, [&](const auto& item) { object([&] { write_members(item); }); });
  }

  void texts(const std::vector<std::string>& values);

 private:
  void open(char bracket);
  void close(char bracket);
  void separate(bool starts_line);
  void append_quoted(std::string_view text);

  OutputFile* output_ = nullptr;
  std::string buffer_;
  std::size_t depth_ = 0;
  enum class Previous { kBracket, kKey, kValue } previous_ = Previous::kKey;
};

}  // namespace callscope
