#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace callscope {

// Splits totals[K] among the rows whose key is K, in proportion to their weights. The parts are
// whole and add up exactly. If those weights are all 0, the first row gets everything.
template <typename Weight>
std::vector<std::uint64_t> apportion(std::span<const std::uint64_t> totals,
                                     std::span<const std::uint32_t> keys,
                                     const std::vector<Weight>& weights) {
  struct Progress {
    long double weight = 0;  // Wide enough for any cost.
    long double weight_so_far = 0;
    std::uint64_t given = 0;
  };
  std::vector<Progress> progress(totals.size());
  for (std::size_t row = 0; row < keys.size(); ++row) progress[keys[row]].weight += weights[row];
  std::vector<std::uint64_t> parts(keys.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    Progress& key = progress[keys[row]];
    const std::uint64_t total = totals[keys[row]];
    key.weight_so_far += weights[row];
    const std::uint64_t due =
        key.weight_so_far < key.weight
            ? static_cast<std::uint64_t>(key.weight_so_far / key.weight * total + 0.5L)
            : total;
    parts[row] = due - key.given;
    key.given = due;
  }
  return parts;
}

}  // namespace callscope
