#include "analysis/merged_tree.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/totals.h"

namespace callscope {
namespace {

bool are_groups_single(std::span<const std::uint32_t> group_of_function) {
  std::vector<std::uint32_t> groups(group_of_function.begin(), group_of_function.end());
  std::sort(groups.begin(), groups.end());
  return std::adjacent_find(groups.begin(), groups.end()) == groups.end();
}

bool are_groups_functions(std::span<const std::uint32_t> group_of_function) {
  FunctionId function = 0;
  return std::ranges::all_of(group_of_function, [&](auto group) { return group == function++; });
}

MergedTree columns_of(const ContextTree& tree, EventId event) {
  return {tree.parent, tree.function, tree.calls, tree.costs[event]};
}

MergedTree renamed_tree(const ContextTree& tree, EventId event,
                        std::span<const std::uint32_t> group_of_function) {
  MergedTree renamed = columns_of(tree, event);
  if (are_groups_functions(group_of_function)) return renamed;
  auto storage = std::make_unique<ContextTree>();
  storage->function = tree.function;
  for (std::uint32_t& function : storage->function) function = group_of_function[function];
  renamed.group = storage->function;
  renamed.storage = std::move(storage);
  return renamed;
}

class TreeMerger {
 public:
  TreeMerger() { tree_->costs.resize(1); }

  ContextId add(ContextId parent, std::uint32_t group, std::uint64_t calls, std::uint64_t self) {
    const ContextId node = find_or_number(parent, group);
    if (node == tree_->parent.size()) {
      tree_->parent.push_back(parent);
      tree_->function.push_back(group);
      tree_->calls.push_back(0);
      tree_->costs[0].push_back(0);
    }
    tree_->calls[node] += calls;
    tree_->costs[0][node] += self;
    return node;
  }

  void reserve(std::size_t nodes) { nodes_.reserve(nodes); }

  // Only so many more stacks will come, and no two of them alike, so none needs to be remembered.
  void expect_last(std::size_t nodes) {
    remembered_ = static_cast<ContextId>(tree_->parent.size());
    const std::size_t most = remembered_ + nodes;
    tree_->parent.reserve(most);
    tree_->function.reserve(most);
    tree_->calls.reserve(most);
    tree_->costs[0].reserve(most);
  }

  MergedTree take_tree() {
    MergedTree merged = columns_of(*tree_, 0);
    merged.storage = std::move(tree_);
    return merged;
  }

 private:
  ContextId find_or_number(ContextId parent, std::uint32_t group) {
    const auto next = static_cast<ContextId>(tree_->parent.size());
    const std::pair key(parent, group);
    if (remembered_ == kNoId) return nodes_.try_emplace(key, next).first->second;
    const auto found = parent == kNoId || parent < remembered_ ? nodes_.find(key) : nodes_.end();
    return found == nodes_.end() ? next : found->second;
  }

  ContextId remembered_ = kNoId;
  absl::flat_hash_map<std::pair<ContextId, std::uint32_t>, ContextId> nodes_;
  std::unique_ptr<ContextTree> tree_ = std::make_unique<ContextTree>();
};

}  // namespace

MergedTree merge_stacks(const Profile& profile, EventId event,
                        std::span<const std::uint32_t> group_of_function,
                        std::span<const FunctionId> roots) {
  require_stacks(profile);
  // The largest comes last, since one compiler or server often has nearly all stacks.
  std::vector<const Thread*> threads;
  for (const Thread& thread : profile.threads) threads.push_back(&thread);
  const auto largest = std::ranges::max_element(
      threads, {}, [](const Thread* thread) { return thread->contexts.parent.size(); });
  if (largest != threads.end()) std::rotate(largest, largest + 1, threads.end());
  // A thread's own stacks need no merging unless two functions share a group, or guesses split it.
  const bool is_last_merged = roots.empty() && !threads.empty() &&
                              threads.back()->guesses.context.empty() &&
                              are_groups_single(group_of_function);
  if (is_last_merged && threads.size() == 1) {
    return renamed_tree(threads[0]->contexts, event, group_of_function);
  }
  std::vector<bool> may_be_root(profile.functions.size(), roots.empty());
  for (const FunctionId root : roots) may_be_root[root] = true;
  TreeMerger merger;
  for (const Thread* thread : threads) {
    const ContextTree& tree = thread->contexts;
    if (is_last_merged && thread == threads.back()) {
      merger.expect_last(tree.parent.size());
    } else if (roots.empty()) {
      merger.reserve(tree.parent.size());
    }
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
