#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// Each node's cost plus that of all below it. Parents must come before their children.
std::vector<std::uint64_t> subtree_costs(std::span<const ContextId> parent,
                                         std::span<const std::uint64_t> self);

// Finds the contexts that put a group of functions on the stack, in any number of trees.
class OutermostFinder {
 public:
  OutermostFinder(std::span<const std::uint32_t> group_of_function, std::size_t group_count)
      : group_of_function_(group_of_function), covered_until_(group_count) {}

  // By context.
  std::vector<bool> find(const ContextTree& tree);

 private:
  std::span<const std::uint32_t> group_of_function_;
  std::vector<std::size_t> covered_until_;
  std::size_t number_ = 0;  // Runs on from tree to tree, so nothing needs clearing.
};

// For each group of functions, the cost while any of its members is on the stack, counted once.
// It walks the trees once, for any number of events.
class InclusiveCosts {
 public:
  InclusiveCosts(const Profile& profile, std::vector<std::uint32_t> group_of_function,
                 std::size_t group_count);

  std::vector<std::uint64_t> of_event(EventId event);

 private:
  const Profile& profile_;
  std::vector<std::uint32_t> group_of_function_;
  std::size_t group_count_;
  std::vector<std::vector<bool>> is_outermost_;  // By thread and context.
  std::vector<std::uint64_t> below_;
};

std::vector<std::uint64_t> inclusive_by_group(const Profile& profile, EventId event,
                                              std::span<const std::uint32_t> group_of_function,
                                              std::size_t group_count);

std::vector<std::uint64_t> inclusive_by_function(const Profile& profile, EventId event);

// The grouping that leaves every function alone.
std::vector<std::uint32_t> one_group_per_function(const Profile& profile);

}  // namespace callscope
