#include "analysis/merged_tree.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/totals.h"

namespace callscope {
namespace {

// One thread's tree needs no merging unless two functions share a group, or guesses split it.
bool is_merged_already(const Profile& profile, std::span<const std::uint32_t> group_of_function) {
  if (profile.threads.size() != 1 || !profile.threads[0].guesses.context.empty()) return false;
  std::vector<std::uint32_t> groups(group_of_function.begin(), group_of_function.end());
  std::sort(groups.begin(), groups.end());
  return std::adjacent_find(groups.begin(), groups.end()) == groups.end();
}

MergedTree copy_tree(const ContextTree& tree, EventId event,
                     std::span<const std::uint32_t> group_of_function) {
  MergedTree copy{tree.parent, tree.function, tree.calls, tree.costs[event]};
  for (std::uint32_t& function : copy.group) function = group_of_function[function];
  return copy;
}

class TreeMerger {
 public:
  ContextId add(ContextId parent, std::uint32_t group, std::uint64_t calls, std::uint64_t self) {
    const auto [entry, is_new] =
        nodes_.try_emplace(std::pair(parent, group), static_cast<ContextId>(tree_.parent.size()));
    if (is_new) {
      tree_.parent.push_back(parent);
      tree_.group.push_back(group);
      tree_.calls.push_back(0);
      tree_.self.push_back(0);
    }
    tree_.calls[entry->second] += calls;
    tree_.self[entry->second] += self;
    return entry->second;
  }
  void reserve(std::size_t nodes) { nodes_.reserve(nodes); }
  MergedTree take_tree() { return std::move(tree_); }

 private:
  absl::flat_hash_map<std::pair<ContextId, std::uint32_t>, ContextId> nodes_;
  MergedTree tree_;
};

}  // namespace

MergedTree merge_stacks(const Profile& profile, EventId event,
                        std::span<const std::uint32_t> group_of_function,
                        std::span<const FunctionId> roots) {
  require_stacks(profile);
  if (roots.empty() && is_merged_already(profile, group_of_function)) {
    return copy_tree(profile.threads.front().contexts, event, group_of_function);
  }
  std::vector<bool> may_be_root(profile.functions.size(), roots.empty());
  for (const FunctionId root : roots) may_be_root[root] = true;
  TreeMerger merger;
  for (const Thread& thread : profile.threads) {
    const ContextTree& tree = thread.contexts;
    if (roots.empty()) merger.reserve(tree.parent.size());
    std::vector<ContextId> merged(tree.parent.size(), kNoId);
    for (std::size_t node = 0; node < tree.parent.size(); ++node) {
      const ContextId parent = tree.parent[node] == kNoId ? kNoId : merged[tree.parent[node]];
      const FunctionId function = tree.function[node];
      if (parent == kNoId && !may_be_root[function]) continue;
      merged[node] = merger.add(parent, group_of_function[function], tree.calls[node],
                                tree.costs[event][node]);
    }
  }
  return merger.take_tree();
}

}  // namespace callscope
