// Tarjan's algorithm, with a stack of its own because a call chain can be millions long.
#include "analysis/strong_components.h"

#include <algorithm>

#include "analysis/grouping.h"
#include "profile/profile.h"

namespace callscope {

std::vector<std::uint32_t> strong_components(std::size_t node_count,
                                             std::span<const std::uint32_t> from,
                                             std::span<const std::uint32_t> to) {
  struct Visit {
    std::uint32_t node;
    std::uint32_t lowest_reached;
    std::span<const std::uint32_t> edges_left;
  };
  Grouping edges_from(from, node_count);
  std::vector<std::uint32_t> component(node_count, kNoId);
  std::vector<std::uint32_t> number(node_count, kNoId);
  std::vector<std::uint32_t> unassigned;
  std::vector<Visit> path;
  std::uint32_t visited = 0;
  std::uint32_t component_count = 0;
  const auto enter = [&](std::uint32_t node) {
    number[node] = visited++;
    unassigned.push_back(node);
    path.push_back({node, number[node], edges_from[node]});
  };
  for (std::uint32_t start = 0; start < node_count; ++start) {
    if (number[start] == kNoId) enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (!visit.edges_left.empty()) {
        const std::uint32_t next = to[visit.edges_left.front()];
        visit.edges_left = visit.edges_left.subspan(1);
        if (number[next] == kNoId) {
          enter(next);
        } else if (component[next] == kNoId) {
          visit.lowest_reached = std::min(visit.lowest_reached, number[next]);
        }
        continue;
      }
      const Visit done = visit;
      path.pop_back();
      if (done.lowest_reached < number[done.node]) {
        path.back().lowest_reached = std::min(path.back().lowest_reached, done.lowest_reached);
        continue;
      }
      for (; component[done.node] == kNoId; unassigned.pop_back()) {
        component[unassigned.back()] = component_count;
      }
      ++component_count;
    }
  }
  return component;
}

}  // namespace callscope
