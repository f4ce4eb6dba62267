#include "analysis/neighbours.h"

#include "analysis/row_sums.h"
#include "analysis/totals.h"

namespace callscope {

std::vector<std::vector<CostRow>> find_neighbours(const Profile& profile, EventId event,
                                                  const std::vector<FunctionId>& functions,
                                                  Direction direction, CallSites sites) {
  std::vector<RowSums> sums(functions.size());
  std::vector<RowSums*> sums_of(profile.functions.size());
  for (std::size_t index = 0; index < functions.size(); ++index) {
    sums_of[functions[index]] = &sums[index];
  }
  const bool has_counts = has_call_counts(profile);
  for (const Thread& thread : profile.threads) {
    const CallEdges& edges = thread.calls;
    for (std::size_t edge = 0; edge < edges.site.size(); ++edge) {
      const Location& site = profile.locations[edges.site[edge]];
      FunctionId subject = site.function;
      FunctionId neighbour = edges.callee[edge];
      if (direction == Direction::kCallers) std::swap(subject, neighbour);
      if (sums_of[subject] == nullptr) continue;
      CostRow& row =
          sums_of[subject]->row_like({.function = neighbour,
                                      .object = profile.functions[neighbour].object,
                                      .file = sites == CallSites::kApart ? site.file : kNoId,
                                      .line = sites == CallSites::kApart ? site.line : kNoId,
                                      .inclusive = 0});
      if (has_counts) row.calls = row.calls.value_or(0) + edges.count[edge];
      *row.inclusive += edges.costs[event][edge];
    }
  }
  std::vector<std::vector<CostRow>> lists;
  for (RowSums& sum : sums) lists.push_back(sum.take_rows());
  return lists;
}

}  // namespace callscope
