#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "profile/profile.h"

namespace callscope::count {

// Numbers the rows of a table whose key is a location and one more id. Only an indirect branch has
// several rows, so the first of each location needs no hashing.
class RowsByLocation {
 public:
  // Returns the row, which is the next one if the key is new.
  std::uint32_t find_or_add(LocationId location, std::uint32_t other) {
    if (location >= first_row_.size()) first_row_.resize(location + location / 4 + 1, kNoId);
    std::uint32_t* row = &first_row_[location];
    if (*row != kNoId && keys_[*row].second != other) {
      row = &further_rows_.try_emplace({location, other}, kNoId).first->second;
    }
    if (*row == kNoId) {
      *row = keys_.size();
      keys_.emplace_back(location, other);
    }
    return *row;
  }

  // Takes time for the rows that there are, however many locations the profile has.
  void clear() {
    for (const Key& key : std::exchange(keys_, {})) first_row_[key.first] = kNoId;
    further_rows_ = {};
  }

 private:
  using Key = std::pair<LocationId, std::uint32_t>;

  std::vector<std::uint32_t> first_row_;
  std::vector<Key> keys_;
  absl::flat_hash_map<Key, std::uint32_t> further_rows_;
};

}  // namespace callscope::count
