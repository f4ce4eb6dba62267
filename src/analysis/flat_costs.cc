#include "analysis/flat_costs.h"

#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/grouping.h"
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

void set_inclusive_costs(const std::vector<std::uint64_t>& inclusive, std::vector<CostRow>& rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    // Where stacks were merged, a function can have run without standing in the tree.
    rows[row].inclusive = std::max(inclusive[row], *rows[row].self);
  }
}

std::vector<std::uint64_t> inclusive_by_stacks_or_edges(const Profile& profile, EventId event) {
  std::vector<std::uint64_t> inclusive = inclusive_by_function(profile, event);
  std::vector<const Thread*> without_stacks;
  for (const Thread& thread : profile.threads) {
    if (!has_stacks(thread)) without_stacks.push_back(&thread);
  }
  const CallGraph graph(profile, std::move(without_stacks));
  const CallGraph::Costs costs = graph.costs_of(event);
  for (std::size_t node = 0; node < graph.function.size(); ++node) {
    inclusive[graph.function[node]] += costs.inclusive[node];
  }
  return inclusive;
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

// A seventh of the size of rows, of which a large profile would need millions.
struct LineCosts {
  std::vector<LocationId> location;  // Any of the line.
  std::vector<std::uint64_t> self;
};

LineCosts sum_by_source_line(const Profile& profile, EventId event) {
  // Function by function, because one table of all lines would be far larger than the cache.
  std::vector<FunctionId> function_of;
  function_of.reserve(profile.locations.size());
  for (const Location& location : profile.locations) function_of.push_back(location.function);
  Grouping locations_of(function_of, profile.functions.size());
  std::vector<std::uint32_t>& line_of = function_of;  // By location.
  LineCosts lines;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> known;
  for (FunctionId function = 0; function < profile.functions.size(); ++function) {
    for (const LocationId id : locations_of[function]) {
      const Location& location = profile.locations[id];
      const auto [entry, is_new] =
          known.try_emplace(pair_key(location.file, location.line), lines.location.size());
      if (is_new) lines.location.push_back(id);
      line_of[id] = entry->second;
    }
    known.clear();
  }
  lines.self.resize(lines.location.size());
  for (const Thread& thread : profile.threads) {
    for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
      lines.self[line_of[thread.self.location[row]]] += thread.self.costs[event][row];
    }
  }
  return lines;
}

CostRow row_of_line(const Profile& profile, const LineCosts& lines, std::uint32_t line) {
  const Location& location = profile.locations[lines.location[line]];
  return {.function = location.function,
          .object = profile.functions[location.function].object,
          .file = location.file,
          .line = location.line,
          .self = lines.self[line]};
}

}  // namespace

std::vector<CostRow> costs_by_function(const Profile& profile, EventId event) {
  std::vector<CostRow> rows;
  rows.reserve(profile.functions.size());
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    rows.push_back({.function = id, .object = profile.functions[id].object, .self = 0});
  }
  add_self_costs(profile, event,
                 [&](const Location& location) -> CostRow& { return rows[location.function]; });
  if (has_call_counts(profile)) {
    for (CostRow& row : rows) row.calls = 0;
    for (const Thread& thread : profile.threads) add_calls(thread, rows);
  }
  if (has_stacks(profile) || has_calls(profile)) {
    set_inclusive_costs(inclusive_by_stacks_or_edges(profile, event), rows);
  }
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
  if (has_stacks(profile)) {
    set_inclusive_costs(inclusive_by_group(profile, event, object_of, rows.size()), rows);
  }
  return rows;
}

std::vector<CostRow> costs_by_line(const Profile& profile, EventId event) {
  const LineCosts lines = sum_by_source_line(profile, event);
  std::vector<CostRow> rows;
  rows.reserve(lines.self.size());
  for (std::uint32_t line = 0; line < lines.self.size(); ++line) {
    rows.push_back(row_of_line(profile, lines, line));
  }
  return rows;
}

Selection select_costliest_lines(const Profile& profile, EventId event, RowLimits limits) {
  const LineCosts lines = sum_by_source_line(profile, event);
  Selection selection{.rows = {}, .self_left_out = total_cost(profile, event)};
  std::vector<std::uint32_t> chosen;
  for (std::uint32_t line = 0; line < lines.self.size(); ++line) {
    if (lines.self[line] == 0) continue;
    ++selection.rows_left_out;
    if (lines.self[line] >= limits.least_cost) chosen.push_back(line);
  }
  if (selection.rows_left_out == 0) return {};
  const auto end = chosen.begin() + std::ptrdiff_t(std::min(limits.most_rows, chosen.size()));
  std::partial_sort(chosen.begin(), end, chosen.end(),
                    [&](std::uint32_t left, std::uint32_t right) {
                      return std::tie(lines.self[left], right) > std::tie(lines.self[right], left);
                    });
  for (const std::uint32_t line : std::span(chosen.begin(), end)) {
    selection.rows.emplace_back(row_of_line(profile, lines, line)).index = line;
    --selection.rows_left_out;
    *selection.self_left_out -= lines.self[line];
  }
  return selection;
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
