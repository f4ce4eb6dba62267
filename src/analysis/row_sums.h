#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// Finds the row for a function, a file and a line, any of which may be kNoId.
class RowSums {
 public:
  // A new row starts as `blank`. The reference is valid until the next call.
  CostRow& row_like(const CostRow& blank) {
    const auto [entry, is_new] =
        index_.try_emplace(Key{blank.function, blank.file, blank.line}, rows_.size());
    return is_new ? rows_.emplace_back(blank) : rows_[entry->second];
  }
  // In the order of their first use.
  std::vector<CostRow> take_rows() { return std::move(rows_); }

 private:
  using Key = std::array<std::uint32_t, 3>;
  absl::flat_hash_map<Key, std::size_t> index_;
  std::vector<CostRow> rows_;
};

}  // namespace callscope
