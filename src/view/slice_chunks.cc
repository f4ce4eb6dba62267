#include "view/slice_chunks.h"

#include <future>
#include <map>

#include "analysis/bottom_up.h"
#include "analysis/flat_costs.h"
#include "analysis/inclusive.h"
#include "analysis/totals.h"
#include "support/text.h"
#include "symbols/demangle.h"
#include "view/call_details.h"

namespace callscope {
namespace {

constexpr std::uint64_t kMostTopDownRows = 100'000;
constexpr std::uint64_t kMostBottomUpRows = 30'000;
constexpr std::uint64_t kFramesAcrossAScreen = 700;

void write_figures(const std::vector<CostRow>& rows, JsonWriter& json) {
  write_column(json, "function", rows, &CostRow::function);
  write_column(json, "self", rows, [](const CostRow& row) { return row.self.value_or(0); });
  write_column(json, "inclusive", rows,
               [](const CostRow& row) { return cost_in(row, Order::kInclusive); });
  write_column(json, "calls", rows, [](const CostRow& row) { return row.calls.value_or(0); });
}

// By function: 0, or its cycle's number, counted from the costliest.
std::vector<std::uint32_t> number_cycles(const Profile& profile, const CallGraph& graph,
                                         const std::vector<CostRow>& rows) {
  std::vector<std::uint32_t> cycle_of(profile.functions.size(), kNoId);
  for (std::uint32_t node = 0; node < graph.function.size(); ++node) {
    if (graph.is_recursive(node)) cycle_of[graph.function[node]] = graph.cycle[node];
  }
  std::map<std::uint32_t, std::uint32_t> numbers{{kNoId, 0}};
  std::vector<std::uint32_t> number_of(cycle_of.size());
  for (const CostRow& row : select_costliest(rows, Order::kInclusive, {}).rows) {
    number_of[row.function] =
        numbers.try_emplace(cycle_of[row.function], numbers.size()).first->second;
  }
  return number_of;
}

void write_edges(const Slice& slice, const CallGraph& graph, JsonWriter& json) {
  const InlinedCode inlined = find_inlined_code(slice.profile, slice.event, graph);
  json.key("edges").object([&] {
    const auto function_of = [&](std::uint32_t node) { return graph.function[node]; };
    write_column(json, "caller", graph.caller, function_of);
    write_column(json, "callee", graph.callee, function_of);
    write_column(json, "count", graph.count);
    write_column(json, "cost", graph.costs_of(slice.event).edge);
    write_column(json, "inlined", inlined.node_of_edge);
  });
  json.key("inlined").object([&] {
    using Node = InlinedCode::Node;
    write_column(json, "host", inlined.nodes, &Node::host);
    write_column(json, "outer", inlined.nodes, &Node::outer);
    write_column(json, "self", inlined.nodes, &Node::self);
    json.key("label").array(inlined.nodes, [&](const Node& node) {
      json.text(printable(short_name(slice.profile.strings[node.name])));
    });
  });
  json.key("guesses").objects(find_guessed_edges(slice.profile, slice.event),
                              [&](const GuessedEdge& edge) {
                                json.key("caller").number(edge.caller);
                                json.key("callee").number(edge.callee);
                                json.key("method").text(name_of(edge.method));
                                json.key("guessed").number(edge.guessed);
                                json.key("whole").number(edge.whole);
                              });
}

// The top of the tree again, with every child of the frames that an ordinary screen can show.
void add_crown_chunk(const Slice& slice, const std::vector<CostRow>& tree, Chunks& chunks) {
  const std::uint64_t least = total_cost(slice.profile, slice.event) / kFramesAcrossAScreen;
  std::vector<CostRow> crown;
  std::uint32_t deepest = 0;
  for (const CostRow& row : tree) {
    if (row.depth > deepest) continue;
    crown.push_back(row);
    deepest = row.depth + (*row.inclusive >= least ? 1 : 0);
  }
  chunks.add(slice.chunk_name("crown"), Needed::kAtOnce, [&](JsonWriter& json) {
    json.key("least").number(least);
    write_tree_members(crown, json);
  });
}

}  // namespace

std::vector<CostRow> add_functions_chunk(const Slice& slice, Chunks& chunks) {
  std::vector<CostRow> rows =
      select_costliest(costs_by_function(slice.profile, slice.event), Order::kSelf, {}).rows;
  const CallGraph graph(slice.profile);
  const std::vector<std::uint32_t> cycles = number_cycles(slice.profile, graph, rows);
  chunks.add(slice.chunk_name("functions"), slice.if_first(Needed::kAtOnce), [&](JsonWriter& json) {
    json.key("total").number(total_cost(slice.profile, slice.event));
    write_figures(rows, json);
    write_column(json, "cycle", rows, [&](const CostRow& row) { return cycles[row.function]; });
    write_edges(slice, graph, json);
  });
  return rows;
}

void write_tree_members(const std::vector<CostRow>& rows, JsonWriter& json) {
  write_column(json, "depth", rows, &CostRow::depth);
  write_figures(rows, json);
}

void add_tree_chunks(const Slice& slice, Chunks& chunks) {
  const auto add = [&](std::string_view kind, Needed needed, const Selection& tree) {
    chunks.add(slice.chunk_name(kind), needed,
               [&](JsonWriter& json) { write_tree_members(tree.rows, json); });
  };
  const auto limits = [&](std::uint64_t rows) {
    return RowLimits{.most_rows = slice.share_of(rows), .least_cost = 1};
  };
  const MergedTree stacks =
      merge_stacks(slice.profile, slice.event, one_group_per_function(slice.profile));
  auto top_down = std::async([&] {
    const Selection tree = select_tree(slice.profile, stacks, limits(kMostTopDownRows));
    add("top-down", slice.if_first(Needed::kPerhapsAtOnce), tree);
    if (slice.is_first) add_crown_chunk(slice, tree.rows, chunks);
  });
  add("bottom-up", Needed::kLater,
      select_bottom_up(slice.profile, stacks, limits(kMostBottomUpRows)));
  top_down.get();
}

}  // namespace callscope
