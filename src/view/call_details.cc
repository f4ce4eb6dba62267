#include "view/call_details.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <map>
#include <optional>

#include "analysis/inclusive.h"

namespace callscope {
namespace {

class InlinedNodes {
 public:
  InlinedNodes(const Profile& profile, std::vector<InlinedCode::Node>& nodes)
      : profile_(profile), nodes_(nodes) {}

  std::uint32_t node_at(LocationId id) {
    const Location& location = profile_.locations[id];
    if (location.inline_frame == kNoId) return kNoId;
    const auto [known, is_new] =
        by_frame_.try_emplace(pair_key(location.function, location.inline_frame), kNoId);
    if (!is_new) return known->second;
    std::vector<StringId> names;
    for (InlineFrameId frame = location.inline_frame; frame != kNoId;
         frame = profile_.inline_frames[frame].outer) {
      names.push_back(profile_.inline_frames[frame].name);
    }
    std::uint32_t& node = known->second;
    for (; !names.empty(); names.pop_back()) {
      const auto [entry, is_first] =
          by_name_.try_emplace(std::array{location.function, node, names.back()}, nodes_.size());
      if (is_first) nodes_.push_back({location.function, node, names.back(), 0});
      node = entry->second;
    }
    return node;
  }

  [[nodiscard]] std::uint32_t around_both(std::uint32_t left, std::uint32_t right) const {
    while (left != right && left != kNoId && right != kNoId) {
      std::uint32_t& later = left > right ? left : right;
      later = nodes_[later].outer;
    }
    return left == right ? left : kNoId;
  }

 private:
  const Profile& profile_;
  std::vector<InlinedCode::Node>& nodes_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> by_frame_;
  absl::flat_hash_map<std::array<std::uint32_t, 3>, std::uint32_t> by_name_;
};

}  // namespace

InlinedCode find_inlined_code(const Profile& profile, EventId event, const CallGraph& graph) {
  InlinedCode code{{}, std::vector<std::uint32_t>(graph.caller.size(), kNoId)};
  InlinedNodes nodes(profile, code.nodes);
  std::vector<bool> is_seen(graph.caller.size());
  auto edge = graph.edge_of_call.begin();
  for (const Thread& thread : profile.threads) {
    for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
      const std::uint32_t node = nodes.node_at(thread.self.location[row]);
      if (node != kNoId) code.nodes[node].self += thread.self.costs[event][row];
    }
    for (const LocationId site : thread.calls.site) {
      const std::uint32_t node = nodes.node_at(site);
      std::uint32_t& shared = code.node_of_edge[*edge];
      shared = is_seen[*edge] ? nodes.around_both(shared, node) : node;
      is_seen[*edge++] = true;
    }
  }
  return code;
}

std::vector<GuessedEdge> find_guessed_edges(const Profile& profile, EventId event) {
  std::map<std::uint64_t, GuessedEdge> edges;
  const auto key_of = [](const ContextTree& tree, ContextId node) {
    return pair_key(tree.function[tree.parent[node]], tree.function[node]);
  };
  for (const Thread& thread : profile.threads) {
    const ContextTree& tree = thread.contexts;
    for (std::size_t row = 0; row < thread.guesses.context.size(); ++row) {
      const ContextId node = thread.guesses.context[row];
      if (tree.parent[node] == kNoId) continue;
      edges.try_emplace(key_of(tree, node),
                        GuessedEdge{tree.function[tree.parent[node]], tree.function[node],
                                    thread.guesses.method[row]});
    }
  }
  if (edges.empty()) return {};
  for (const Thread& thread : profile.threads) {
    const ContextTree& tree = thread.contexts;
    const std::vector<std::uint64_t> costs = subtree_costs(tree.parent, tree.costs[event]);
    for (ContextId node = 0; node < costs.size(); ++node) {
      const auto edge = tree.parent[node] == kNoId ? edges.end() : edges.find(key_of(tree, node));
      if (edge == edges.end()) continue;
      edge->second.whole += costs[node];
      if (std::ranges::binary_search(thread.guesses.context, node)) {
        edge->second.guessed += costs[node];
      }
    }
  }
  std::vector<GuessedEdge> found;
  for (const auto& [key, edge] : edges) found.push_back(edge);
  return found;
}

}  // namespace callscope
