#include "analysis/flat_costs.h"

#include <algorithm>

#include "analysis/inclusive.h"
#include "analysis/row_sums.h"
#include "analysis/totals.h"

namespace callscope {
namespace {

template <typename RowOf>
void add_self_costs(const Profile& profile, EventId event, RowOf row_of) {
  for (const Thread& thread : profile.threads) {
    for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
      CostRow& sum = row_of(profile.locations[thread.self.location[row]]);
      *sum.self += thread.self.costs[event][row];
    }
  }
}

void add_inclusive_costs(const Profile& profile, EventId event,
                         std::span<const std::uint32_t> row_of_function,
                         std::vector<CostRow>& rows) {
  if (!has_stacks(profile)) return;
  const auto inclusive = inclusive_by_group(profile, event, row_of_function, rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    // Where stacks were merged, a function can have run without standing in the tree.
    rows[row].inclusive = std::max(inclusive[row], *rows[row].self);
  }
}

void add_calls(const Thread& thread, std::vector<CostRow>& rows) {
  for (std::size_t edge = 0; edge < thread.calls.callee.size(); ++edge) {
    *rows[thread.calls.callee[edge]].calls += thread.calls.count[edge];
  }
  const ContextTree& tree = thread.contexts;
  for (std::size_t node = 0; node < tree.parent.size(); ++node) {
    if (tree.parent[node] == kNoId) *rows[tree.function[node]].calls += tree.calls[node];
  }
}

}  // namespace

std::vector<CostRow> costs_by_function(const Profile& profile, EventId event) {
  std::vector<CostRow> rows;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    rows.push_back({.function = id, .object = profile.functions[id].object, .self = 0, .calls = 0});
  }
  add_self_costs(profile, event,
                 [&](const Location& location) -> CostRow& { return rows[location.function]; });
  for (const Thread& thread : profile.threads) add_calls(thread, rows);
  add_inclusive_costs(profile, event, one_group_per_function(profile), rows);
  return rows;
}

std::vector<CostRow> costs_by_object(const Profile& profile, EventId event) {
  std::vector<CostRow> rows;
  for (ObjectId id = 0; id < profile.objects.size(); ++id) {
    rows.push_back({.object = id, .self = 0});
  }
  std::vector<ObjectId> object_of;
  for (const Function& function : profile.functions) object_of.push_back(function.object);
  add_self_costs(profile, event, [&](const Location& location) -> CostRow& {
    return rows[object_of[location.function]];
  });
  add_inclusive_costs(profile, event, object_of, rows);
  return rows;
}

std::vector<CostRow> costs_by_line(const Profile& profile, EventId event) {
  RowSums sums;
  add_self_costs(profile, event, [&](const Location& location) -> CostRow& {
    return sums.row_like({.function = location.function,
                          .object = profile.functions[location.function].object,
                          .file = location.file,
                          .line = location.line,
                          .self = 0});
  });
  return sums.take_rows();
}

std::vector<CostRow> costs_by_file(const Profile& profile, EventId event) {
  RowSums sums;
  add_self_costs(profile, event, [&](const Location& location) -> CostRow& {
    return sums.row_like({.file = location.file, .self = 0});
  });
  return sums.take_rows();
}

std::vector<CostRow> costs_by_thread(const Profile& profile, EventId event) {
  std::vector<CostRow> rows;
  for (std::uint32_t id = 0; id < profile.threads.size(); ++id) {
    const Thread& thread = profile.threads[id];
    rows.push_back({.process = thread.process, .thread = id, .self = total_cost(thread, event)});
  }
  return rows;
}

std::vector<CostRow> costs_by_process(const Profile& profile, EventId event) {
  std::vector<CostRow> rows;
  for (ProcessId id = 0; id < profile.processes.size(); ++id) {
    rows.push_back({.process = id, .self = 0});
  }
  for (const Thread& thread : profile.threads) {
    *rows[thread.process].self += total_cost(thread, event);
  }
  return rows;
}

}  // namespace callscope
