#include "view/comparison_chunks.h"

#include <absl/container/flat_hash_map.h>

#include "analysis/estimated_stacks.h"
#include "analysis/inclusive.h"
#include "analysis/merged_tree.h"
#include "analysis/totals.h"
#include "view/slice_chunks.h"

namespace callscope {
namespace {

constexpr std::uint64_t kMostComparedRows = 60'000;

struct ComparedEvent {
  ComparedSide before;
  ComparedSide after;
  NoiseModel noise{before, after, ComparisonRequest().drift_percent};
};

void write_changes(const ComparedEvent& event, Order order, JsonWriter& json) {
  const Changes changes =
      find_changes(event.before, event.after, DifferenceSubject::kFunction, order, event.noise, {});
  json.key("within_noise").number(changes.rows_within_noise);
  json.key("rows").objects(changes.rows, [&](const Change& change) {
    json.key("function").number(change.functions.front());
    json.key("before").number(change.before.cost);
    json.key("after").number(change.after.cost);
    json.key("calls_before").number(change.before.calls.value_or(0));
    json.key("calls_after").number(change.after.calls.value_or(0));
    json.key("why").text(explain(change));
  });
}

// The inclusive cost that each of a tree's stacks has in another profile.
std::vector<std::uint64_t> costs_of_stacks(const std::vector<CostRow>& rows, ComparedSide other) {
  absl::flat_hash_map<std::uint64_t, std::uint32_t> row_of_call;
  std::vector<std::uint32_t> path;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    path.resize(rows[row].depth);
    row_of_call[pair_key(path.empty() ? kNoId : path.back(), rows[row].function)] = row;
    path.push_back(row);
  }
  const MergedTree tree =
      merge_stacks(other.profile, other.event, one_group_per_function(other.profile));
  const std::vector<std::uint64_t> inclusive = subtree_costs(tree.parent, tree.self);
  std::vector<std::uint64_t> costs(rows.size());
  std::vector<std::uint32_t> row_of(inclusive.size(), kNoId);
  for (std::size_t node = 0; node < inclusive.size(); ++node) {
    const ContextId parent = tree.parent[node];
    if (parent != kNoId && row_of[parent] == kNoId) continue;
    const auto found =
        row_of_call.find(pair_key(parent == kNoId ? kNoId : row_of[parent], tree.group[node]));
    if (found == row_of_call.end()) continue;
    row_of[node] = found->second;
    costs[found->second] = inclusive[node];
  }
  return costs;
}

// One side's tree, with the other's costs beside it. What is gone shows only in the old tree.
void write_compared_tree(const ComparedEvent& event, bool is_old, std::uint64_t most_rows,
                         JsonWriter& json) {
  const ComparedSide own = is_old ? event.before : event.after;
  const Selection tree =
      select_tree(own.profile, own.event, {}, {.most_rows = most_rows, .least_cost = 1});
  const std::vector<std::uint64_t> other =
      costs_of_stacks(tree.rows, is_old ? event.after : event.before);
  write_tree_members(tree.rows, json);
  write_column(json, "other", other);
  write_column(json, "is_noise", tree.rows, [&](const CostRow& row) {
    Change change{{}, {other[&row - tree.rows.data()]}, {*row.inclusive}};
    if (is_old) std::swap(change.before, change.after);
    return event.noise.explains(change, tree.rows.size());
  });
}

}  // namespace

std::vector<EventId> add_comparison_chunks(NamedProfile& before, NamedProfile& after,
                                           Chunks& chunks) {
  ComparisonRequest request;
  request.most_rows = 0;
  const Comparison comparison = compare(before, after, request);
  add_function_names(after.profile, "compared-names", Needed::kLater, chunks);
  std::vector<ComparedEvent> events;
  std::vector<EventId> ids;
  for (const Comparison::Total& total : comparison.totals) {
    ids.push_back(*event_named(after.profile, total.event));
    const ComparedEvent& event = events.emplace_back(ComparedEvent{
        {before.profile, *event_named(before.profile, total.event)}, {after.profile, ids.back()}});
    chunks.add(format_text("changes/{}", ids.back()), Needed::kLater, [&](JsonWriter& json) {
      json.key("before").number(total.change.before.cost);
      json.key("after").number(total.change.after.cost);
      json.key("is_noise").boolean(total.is_noise);
      json.key("self").object([&] { write_changes(event, Order::kSelf, json); });
      json.key("inclusive").object([&] { write_changes(event, Order::kInclusive, json); });
    });
  }
  estimate_missing_stacks(before.profile);
  estimate_missing_stacks(after.profile);
  for (const ComparedEvent& event : events) {
    const std::uint64_t most_rows = kMostComparedRows / (&event == events.data() ? 1 : ids.size());
    for (const bool is_old : {false, true}) {
      chunks.add(format_text("{}/{}", is_old ? "old-tree" : "new-tree", event.after.event),
                 Needed::kLater,
                 [&](JsonWriter& json) { write_compared_tree(event, is_old, most_rows, json); });
    }
  }
  return ids;
}

}  // namespace callscope
