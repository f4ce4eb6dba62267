#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string_view>

#include "profile/string_table.h"

namespace callscope {

// One of a Callgrind file's three tables of names, in which "(7) name" defines and "(7)" refers.
class CallgrindNames {
 public:
  enum class Kind { kPath, kFunction };
  struct Name {
    StringId text = 0;
    bool is_recursive = false;  // Callgrind's "f'2": an activation of f inside another.
  };

  CallgrindNames(StringTable& strings, Kind kind) : strings_(strings), kind_(kind) {}

  // `value` is what follows the "=". Throws Error for a reference to nothing.
  Name read(std::string_view value);

 private:
  Name intern(std::string_view text);

  StringTable& strings_;
  Kind kind_;
  absl::flat_hash_map<std::uint64_t, Name> names_;
};

}  // namespace callscope
