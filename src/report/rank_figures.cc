#include "report/rank_figures.h"

#include <algorithm>
#include <cmath>

#include "profile/ranks.h"
#include "support/text.h"

namespace callscope {
namespace {

Spread spread_in(const RankSpreads& spreads, const CostRow& row, Order order) {
  // Like cost_in(), it falls back on the self cost.
  const bool is_inclusive = order == Order::kInclusive && spreads.has(Measure::kInclusive);
  return spreads.of(row.function, is_inclusive ? Measure::kInclusive : Measure::kSelf);
}

std::string mean_text(long double mean) {
  constexpr long double kLargeEnoughToRound = 100;
  return mean < kLargeEnoughToRound && mean != std::floor(mean)
             ? three_digits(static_cast<double>(mean))
             : with_commas(static_cast<std::uint64_t>(std::round(mean)));
}

std::string spread_text(const RankSpreads& spreads, const Spread& spread) {
  return format_text("min {} (rank {}), mean {}, max {} (rank {})", with_commas(spread.least),
                     spread.least_rank, mean_text(spreads.mean(spread)), with_commas(spread.most),
                     spread.most_rank);
}

// Such as "0-3, 5", so that a missing rank shows.
std::string rank_ranges(const std::vector<std::uint32_t>& ranks) {
  std::string text;
  for (auto first = ranks.begin(); first != ranks.end();) {
    auto last = first;
    while (last + 1 != ranks.end() && last[1] - *last <= 1) ++last;
    text += format_text("{}{}", text.empty() ? "" : ", ", *first);
    if (*last != *first) text += format_text("-{}", *last);
    first = last + 1;
  }
  return text;
}

void write_spread(const RankSpreads& spreads, const Spread& spread, JsonWriter& json) {
  json.object([&] {
    json.key("min").number(spread.least);
    json.key("min_rank").number(spread.least_rank);
    json.key("mean").real(static_cast<double>(spreads.mean(spread)));
    json.key("max").number(spread.most);
    json.key("max_rank").number(spread.most_rank);
  });
}

}  // namespace

Selection select_unbalanced(const RankSpreads& spreads, std::vector<CostRow> rows, Order order,
                            RowLimits limits) {
  Selection selection = select_costliest(std::move(rows), order, {.least_cost = limits.least_cost});
  std::ranges::stable_sort(selection.rows, std::greater(), [&](const CostRow& row) {
    const Spread spread = spread_in(spreads, row, order);
    return static_cast<long double>(spread.most) - spreads.mean(spread);
  });
  while (selection.rows.size() > limits.most_rows) selection.leave_out_last();
  return selection;
}

std::vector<TextColumn> spread_columns(const RankSpreads& spreads, const std::vector<CostRow>& rows,
                                       Order order) {
  TextRows table({"Min", "Rank", "Mean", "Max", "Rank", "Max/mean"}, {});
  for (const CostRow& row : rows) {
    const Spread spread = spread_in(spreads, row, order);
    const long double mean = spreads.mean(spread);
    table.add({with_commas(spread.least), std::to_string(spread.least_rank), mean_text(mean),
               with_commas(spread.most), std::to_string(spread.most_rank),
               spread.sum == 0 ? "-" : format_text("{:.2f}", spread.most / mean)});
  }
  return std::move(table.columns);
}

void write_rank_summary(const Profile& profile, EventId event, const TextPage& page) {
  const std::vector<std::uint32_t> ranks = ranks_of(profile, event);
  if (ranks.size() == 1) page.write_line(format_text("Rank:    {}", ranks.front()));
  if (ranks.size() < 2) return;
  constexpr std::size_t kLongestRanges = 40;
  const RankSpreads spreads(profile, event);
  page.write_line(format_text("Ranks:   {} ({}), with totals of {}", with_commas(ranks.size()),
                              elide_middle(rank_ranges(ranks), kLongestRanges),
                              spread_text(spreads, spreads.of_total())));
}

void write_function_spreads(const RankSpreads& spreads, FunctionId function, const TextPage& page) {
  for (const Measure measure : kMeasures) {
    if (!spreads.has(measure)) continue;
    page.write_line(format_text("  {} by rank: {}", name_of(measure),
                                spread_text(spreads, spreads.of(function, measure))));
  }
}

void write_rank_members(const Profile& profile, EventId event, JsonWriter& json) {
  const RankSpreads spreads(profile, event);
  if (spreads.ranks().empty()) return;
  json.key("ranks").array(spreads.ranks(), [&](std::uint32_t rank) { json.number(rank); });
  if (spreads.ranks().size() == 1) return;
  write_spread(spreads, spreads.of_total(), json.key("total_over_ranks"));
}

void write_spread_members(const RankSpreads& spreads, FunctionId function, JsonWriter& json) {
  json.key("over_ranks").object([&] {
    for (const Measure measure : kMeasures) {
      if (!spreads.has(measure)) continue;
      write_spread(spreads, spreads.of(function, measure), json.key(name_of(measure)));
    }
  });
}

}  // namespace callscope
