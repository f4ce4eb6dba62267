// Number the contexts in depth-first order, and a subtree is a range of numbers. A context is the
// outermost of its group exactly if it lies past the range of the last one that was. So a few
// passes over the columns do the work, however deep the tree.
#include "analysis/inclusive.h"

#include <numeric>

namespace callscope {
namespace {

std::vector<std::uint32_t> subtree_sizes(std::span<const ContextId> parent) {
  std::vector<std::uint32_t> size(parent.size(), 1);
  for (std::size_t node = parent.size(); node-- > 0;) {
    if (parent[node] != kNoId) size[parent[node]] += size[node];
  }
  return size;
}

std::vector<ContextId> depth_first_order(std::span<const ContextId> parent,
                                         std::span<const std::uint32_t> size) {
  std::vector<ContextId> order(parent.size());
  std::vector<std::uint32_t> next_child_number(parent.size());
  std::uint32_t next_root_number = 0;
  for (ContextId node = 0; node < parent.size(); ++node) {
    std::uint32_t& number =
        parent[node] == kNoId ? next_root_number : next_child_number[parent[node]];
    order[number] = node;
    next_child_number[node] = number + 1;
    number += size[node];
  }
  return order;
}

}  // namespace

std::vector<std::uint64_t> subtree_costs(std::span<const ContextId> parent,
                                         std::span<const std::uint64_t> self) {
  std::vector<std::uint64_t> costs(self.begin(), self.end());
  for (std::size_t node = parent.size(); node-- > 0;) {
    if (parent[node] != kNoId) costs[parent[node]] += costs[node];
  }
  return costs;
}

std::vector<bool> OutermostFinder::find(const ContextTree& tree) {
  std::vector<bool> is_outermost(tree.parent.size());
  const std::vector<std::uint32_t> size = subtree_sizes(tree.parent);
  for (const ContextId node : depth_first_order(tree.parent, size)) {
    std::size_t& covered_until = covered_until_[group_of_function_[tree.function[node]]];
    if (number_ >= covered_until) {
      is_outermost[node] = true;
      covered_until = number_ + size[node];
    }
    ++number_;
  }
  return is_outermost;
}

InclusiveCosts::InclusiveCosts(const Profile& profile, std::vector<std::uint32_t> group_of_function,
                               std::size_t group_count)
    : profile_(profile),
      group_of_function_(std::move(group_of_function)),
      group_count_(group_count) {
  OutermostFinder finder(group_of_function_, group_count);
  for (const Thread& thread : profile.threads)
    is_outermost_.push_back(finder.find(thread.contexts));
}

std::vector<std::uint64_t> InclusiveCosts::of_event(EventId event) {
  std::vector<std::uint64_t> inclusive(group_count_);
  for (std::size_t thread = 0; thread < is_outermost_.size(); ++thread) {
    const ContextTree& tree = profile_.threads[thread].contexts;
    below_.assign(tree.parent.size(), 0);
    for (std::size_t node = below_.size(); node-- > 0;) {
      const std::uint64_t cost = below_[node] + tree.costs[event][node];
      if (tree.parent[node] != kNoId) below_[tree.parent[node]] += cost;
      if (is_outermost_[thread][node]) inclusive[group_of_function_[tree.function[node]]] += cost;
    }
  }
  return inclusive;
}

std::vector<std::uint64_t> inclusive_by_group(const Profile& profile, EventId event,
                                              std::span<const std::uint32_t> group_of_function,
                                              std::size_t group_count) {
  return InclusiveCosts(profile, {group_of_function.begin(), group_of_function.end()}, group_count)
      .of_event(event);
}

std::vector<std::uint64_t> inclusive_by_function(const Profile& profile, EventId event) {
  return inclusive_by_group(profile, event, one_group_per_function(profile),
                            profile.functions.size());
}

std::vector<std::uint32_t> one_group_per_function(const Profile& profile) {
  std::vector<std::uint32_t> groups(profile.functions.size());
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

}  // namespace callscope
