#pragma once

#include <array>
#include <span>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// How the figures of one event differ over some ranks. A rank in which a function never ran counts
// as 0, and of ranks with equal figures the lowest is named. So the order in which ranks are added
// does not matter, nor whether they come one by one or in groups.
class RankSpreads {
 public:
  // Of no ranks.
  RankSpreads() = default;
  // Those that the profile holds, or its own figures if it is of one rank. Unless `new_ids` is
  // empty, it renumbers the functions.
  RankSpreads(const Profile& profile, EventId event, std::span<const FunctionId> new_ids = {});

  // Both throw Error if a sum passes 64 bits. The first is for more costs of the same single rank.
  void add_costs(const RankSpreads& more);
  void add_ranks(const RankSpreads& others);
  void store(EventId event, Profile& profile) const;

  [[nodiscard]] const std::vector<std::uint32_t>& ranks() const { return ranks_; }
  // False if it is 0 for every function, as the calls of sampled ranks are.
  [[nodiscard]] bool has(Measure measure) const;
  [[nodiscard]] Spread of(FunctionId function, Measure measure) const;
  [[nodiscard]] Spread of_total() const { return of(kNoId, Measure::kSelf); }
  [[nodiscard]] long double mean(const Spread& spread) const {
    return static_cast<long double>(spread.sum) / static_cast<long double>(ranks_.size());
  }

 private:
  void add_own_figures(const Profile& profile, EventId event, std::span<const FunctionId> new_ids);
  void add_figure(const Spread& figure);
  void grow(std::size_t cell_count);
  [[nodiscard]] Spread cell(std::size_t index) const;

  std::vector<std::uint32_t> ranks_;
  std::uint32_t lowest_rank_ = kNoId;
  std::vector<Spread> cells_;  // By function and measure, after those of the total.
  std::array<bool, kMeasures.size()> has_measure_{};
};

}  // namespace callscope
