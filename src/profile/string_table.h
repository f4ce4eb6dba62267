#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace callscope {

using StringId = std::uint32_t;

// Keeps each distinct string once. Id 0 is the empty string, which also stands for "unknown".
class StringTable {
 public:
  StringTable() { intern(""); }
  StringTable(StringTable&&) = default;
  StringTable& operator=(StringTable&&) = default;
  StringTable(const StringTable&) = delete;
  StringTable& operator=(const StringTable&) = delete;
  ~StringTable() = default;

  StringId intern(std::string_view text);
  // Valid while the table lives.
  [[nodiscard]] std::string_view operator[](StringId id) const { return strings_[id]; }
  [[nodiscard]] std::size_t size() const { return strings_.size(); }

 private:
  // With part of the string's hash, so that growing never reads a string, and searching seldom.
  struct Slot {
    std::uint32_t hash = 0;
    StringId id_plus_one = 0;
  };

  Slot& find_slot(std::uint32_t hash, const std::string_view* text);
  std::string_view keep(std::string_view text);

  std::vector<std::string_view> strings_;
  std::vector<Slot> slots_;                // A power of two, at most half full.
  std::vector<std::vector<char>> blocks_;  // None grows past its capacity, so no text moves.
};

}  // namespace callscope
