#include "analysis/rank_spreads.h"

#include <algorithm>
#include <tuple>

#include "analysis/flat_costs.h"
#include "analysis/totals.h"
#include "profile/assembler.h"
#include "profile/ranks.h"

namespace callscope {
namespace {

// kNoId, which stands for the total, wraps around to the first cells.
std::size_t spread_cell_of(FunctionId function, Measure measure) {
  return std::size_t{function + 1} * kMeasures.size() + static_cast<std::size_t>(measure);
}

FunctionId renumbered(FunctionId function, std::span<const FunctionId> new_ids) {
  return function == kNoId || new_ids.empty() ? function : new_ids[function];
}

void widen_spread(const Spread& other, Spread& spread) {
  add_checked(spread.sum, other.sum);
  if (std::tie(other.least, other.least_rank) < std::tie(spread.least, spread.least_rank)) {
    spread.least = other.least;
    spread.least_rank = other.least_rank;
  }
  if (std::tie(other.most, spread.most_rank) > std::tie(spread.most, other.most_rank)) {
    spread.most = other.most;
    spread.most_rank = other.most_rank;
  }
}

}  // namespace

RankSpreads::RankSpreads(const Profile& profile, EventId event, std::span<const FunctionId> new_ids)
    : ranks_(ranks_of(profile, event)) {
  if (ranks_.empty()) return;
  lowest_rank_ = ranks_.front();
  if (ranks_.size() == 1) {
    add_own_figures(profile, event, new_ids);
    return;
  }
  for (Spread spread : profile.spreads) {
    if (spread.event != event) continue;
    spread.function = renumbered(spread.function, new_ids);
    add_figure(spread);
  }
}

void RankSpreads::add_own_figures(const Profile& profile, EventId event,
                                  std::span<const FunctionId> new_ids) {
  const auto add = [&](FunctionId function, Measure measure, std::uint64_t value) {
    add_figure({0, renumbered(function, new_ids), measure, value, value, value, lowest_rank_,
                lowest_rank_});
  };
  // Calls beside a sampled event are those of another run, which was counted.
  const bool has_own_calls = profile.events[event].accuracy != Accuracy::kSampled;
  add(kNoId, Measure::kSelf, total_cost(profile, event));
  for (const CostRow& row : costs_by_function(profile, event)) {
    add(row.function, Measure::kSelf, *row.self);
    add(row.function, Measure::kInclusive, row.inclusive.value_or(0));
    if (has_own_calls) add(row.function, Measure::kCalls, row.calls.value_or(0));
  }
}

void RankSpreads::add_figure(const Spread& figure) {
  if (figure.sum == 0) return;
  const std::size_t index = spread_cell_of(figure.function, figure.measure);
  grow(index + 1);
  Spread& spread = cells_[index];
  add_checked(spread.sum, figure.sum);
  spread.least += figure.least;
  spread.most += figure.most;
  spread.least_rank = figure.least_rank;
  spread.most_rank = figure.most_rank;
  has_measure_.at(static_cast<std::size_t>(figure.measure)) = true;
}

void RankSpreads::grow(std::size_t cell_count) {
  while (cells_.size() < cell_count) cells_.push_back(cell(cells_.size()));
}

Spread RankSpreads::cell(std::size_t index) const {
  if (index < cells_.size()) return cells_[index];
  return {.function = static_cast<FunctionId>(index / kMeasures.size() - 1),
          .measure = kMeasures.at(index % kMeasures.size()),
          .least_rank = lowest_rank_,
          .most_rank = lowest_rank_};
}

void RankSpreads::add_costs(const RankSpreads& more) {
  for (const Spread& figure : more.cells_) add_figure(figure);
}

void RankSpreads::add_ranks(const RankSpreads& others) {
  if (others.ranks_.empty()) return;
  if (ranks_.empty()) {
    *this = others;
    return;
  }
  grow(others.cells_.size());
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    widen_spread(others.cell(index), cells_[index]);
  }
  std::ranges::transform(has_measure_, others.has_measure_, has_measure_.begin(),
                         std::logical_or());
  ranks_.insert(ranks_.end(), others.ranks_.begin(), others.ranks_.end());
  lowest_rank_ = std::min(lowest_rank_, others.lowest_rank_);
}

void RankSpreads::store(EventId event, Profile& profile) const {
  const auto event_id = static_cast<std::uint32_t>(event);
  std::vector<std::uint32_t> sorted = ranks_;
  std::ranges::sort(sorted);
  for (const std::uint32_t rank : sorted) profile.ranks.push_back({event_id, rank});
  if (ranks_.size() < 2) return;
  for (const Spread& spread : cells_) {
    if (spread.sum != 0) profile.spreads.emplace_back(spread).event = event_id;
  }
}

bool RankSpreads::has(Measure measure) const {
  return has_measure_.at(static_cast<std::size_t>(measure));
}

Spread RankSpreads::of(FunctionId function, Measure measure) const {
  return cell(spread_cell_of(function, measure));
}

}  // namespace callscope
