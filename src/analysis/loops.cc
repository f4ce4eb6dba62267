// A loop is a set of blocks that can all reach one another. Without the edges back to its head,
// the sets that remain are the loops inside it. This also holds for a loop with several entries,
// which dominators would miss.
#include "analysis/loops.h"

#include <algorithm>
#include <map>

#include "analysis/flow_graph.h"
#include "analysis/strong_components.h"
#include "analysis/totals.h"

namespace callscope {
namespace {

class LoopFinder {
 public:
  LoopFinder(const std::vector<CodePlace>& code, EventId event, FlowGraph graph)
      : code_(code),
        event_(event),
        graph_(std::move(graph)),
        runs_(graph_.blocks.size()),
        exits_(graph_.blocks.size()) {
    for (std::size_t block = 0; block < runs_.size(); ++block) {
      runs_[block] = graph_.blocks[block].calls;
    }
    for (const Edge& edge : graph_.edges) {
      runs_[edge.to] += edge.count;
      exits_[edge.from] += edge.count;
    }
  }

  std::vector<Loop> find() {
    add_loops(graph_.edges, 0);
    return std::move(loops_);
  }

 private:
  using Edge = FlowGraph::Edge;
  using Edges = std::vector<Edge>;
  static constexpr std::uint32_t kMostDepth = 64;

  // The edges within each set of blocks that can reach one another.
  static std::map<std::uint32_t, Edges> cycles_of(const Edges& edges) {
    std::map<std::uint32_t, std::uint32_t> nodes;
    std::vector<std::uint32_t> from;
    std::vector<std::uint32_t> to;
    for (const Edge& edge : edges) {
      from.push_back(nodes.try_emplace(edge.from, nodes.size()).first->second);
      to.push_back(nodes.try_emplace(edge.to, nodes.size()).first->second);
    }
    const std::vector<std::uint32_t> component = strong_components(nodes.size(), from, to);
    std::map<std::uint32_t, Edges> cycles;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      if (component[from[edge]] != component[to[edge]]) continue;
      cycles[component[from[edge]]].push_back(edges[edge]);
    }
    return cycles;
  }

  void add_loops(const Edges& edges, std::uint32_t depth) {
    std::vector<std::pair<Loop, Edges>> found;
    for (auto& [component, cycle] : cycles_of(edges)) {
      const Loop loop = cut_open(cycle, depth);
      found.emplace_back(loop, std::move(cycle));
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const auto& each) { return each.first.inclusive; });
    for (const auto& [loop, rest] : found) {
      loops_.push_back(loop);
      if (depth + 1 < kMostDepth) add_loops(rest, depth + 1);
    }
  }

  // Describes the loop, and removes its edges to its head.
  Loop cut_open(Edges& cycle, std::uint32_t depth) const {
    std::map<std::uint32_t, std::uint64_t> entries;  // By block.
    for (const Edge& edge : cycle) {
      entries.try_emplace(edge.to, runs_[edge.to]).first->second -= edge.count;
    }
    Loop loop{.head = {}, .test = {}, .depth = depth};
    std::uint32_t head = entries.begin()->first;
    for (const auto& [block, count] : entries) {
      if (count > entries[head]) head = block;
      loop.entries += count;
      add_costs(graph_.blocks[block], loop);
    }
    loop.blocks.push_back(head);
    for (const auto& [block, count] : entries) {
      if (block != head) loop.blocks.push_back(block);
    }
    Edge busiest_back;
    std::uint64_t rounds = 0;
    std::uint64_t leaving_head = exits_[head];
    for (const Edge& edge : cycle) {
      if (edge.from == head) leaving_head -= edge.count;
      if (edge.to != head) continue;
      rounds += edge.count;
      if (edge.count > busiest_back.count) busiest_back = edge;
    }
    const bool tests_at_top = leaving_head != 0 && busiest_back.from != head;
    loop.trips = loop.entries + rounds - (tests_at_top ? leaving_head : 0);
    loop.head = code_[graph_.blocks[head].begin].location;
    loop.test = code_[graph_.blocks[tests_at_top ? head : busiest_back.from].end - 1].location;
    std::erase_if(cycle, [&](const Edge& edge) { return edge.to == head; });
    return loop;
  }

  void add_costs(const FlowGraph::Block& block, Loop& loop) const {
    for (std::uint32_t place = block.begin; place < block.end; ++place) {
      loop.self += code_[place].costs[event_];
      loop.inclusive += code_[place].costs[event_];
      for (const CodeCall& call : code_[place].calls) loop.inclusive += call.cost;
    }
  }

  const std::vector<CodePlace>& code_;
  EventId event_;
  FlowGraph graph_;
  std::vector<std::uint64_t> runs_;   // By block.
  std::vector<std::uint64_t> exits_;  // By block.
  std::vector<Loop> loops_;
};

}  // namespace

std::vector<Loop> find_loops(const Profile& profile, const std::vector<CodePlace>& code,
                             EventId event, std::uint64_t calls) {
  return trace_control_flow(profile, code, event, calls).loops;
}

ControlFlow trace_control_flow(const Profile& profile, const std::vector<CodePlace>& code,
                               EventId event, std::uint64_t calls) {
  const std::optional<EventId> instructions = event_named(profile, "Ir");
  if (!instructions || code.empty()) return {};
  // Such a row is many functions in one, whose returns would pass for falling through.
  if (profile.functions[code[0].location.function].kind == FunctionKind::kUnknown) return {};
  // Samples that were merged in know a call by its last byte, where no instruction was counted.
  std::vector<CodePlace> counted;
  for (const CodePlace& place : code) {
    if (place.location.address != 0 && place.costs[*instructions] != 0) {
      counted.push_back(place);
    } else if (!counted.empty() && may_follow(counted.back(), place)) {
      counted.back().calls.insert(counted.back().calls.end(), place.calls.begin(),
                                  place.calls.end());
    }
  }
  FlowGraph graph = build_flow_graph(profile, counted, *instructions, calls);
  std::vector<Loop> loops = LoopFinder(counted, event, graph).find();
  return {std::move(counted), std::move(graph), std::move(loops)};
}

}  // namespace callscope
