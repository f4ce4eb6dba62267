#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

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
  std::deque<std::string> strings_;  // A deque never moves what the keys below point into.
  absl::flat_hash_map<std::string_view, StringId> ids_;
};

}  // namespace callscope
