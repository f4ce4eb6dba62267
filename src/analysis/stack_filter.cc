#include "analysis/stack_filter.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/apportion.h"
#include "analysis/inclusive.h"

namespace callscope {
namespace {

enum StackMark : std::uint8_t { kInFocus = 1, kIgnored = 2 };

// `new_id` has kNoId for the contexts that are gone.
void renumber_guesses_and_times(Thread& thread, const std::vector<ContextId>& new_id,
                                const std::vector<std::uint8_t>& marks) {
  const GuessedCallers guesses = std::exchange(thread.guesses, {});
  for (std::size_t row = 0; row < guesses.context.size(); ++row) {
    if (new_id[guesses.context[row]] == kNoId) continue;
    thread.guesses.context.push_back(new_id[guesses.context[row]]);
    thread.guesses.method.push_back(guesses.method[row]);
  }
  const Timeline timeline = std::exchange(thread.timeline, {});
  for (std::size_t row = 0; row < timeline.context.size(); ++row) {
    if (marks[timeline.context[row]] != kInFocus) continue;
    thread.timeline.time.push_back(timeline.time[row]);
    thread.timeline.context.push_back(new_id[timeline.context[row]]);
    thread.timeline.samples.push_back(timeline.samples[row]);
  }
}

std::vector<std::uint8_t> mark_contexts(const ContextTree& tree,
                                        std::span<const std::uint8_t> marks_of) {
  std::vector<std::uint8_t> marks(tree.parent.size());
  for (std::size_t node = 0; node < marks.size(); ++node) {
    const ContextId parent = tree.parent[node];
    marks[node] = marks_of[tree.function[node]] | (parent == kNoId ? 0 : marks[parent]);
  }
  return marks;
}

// Keeps the contexts that pass, and their callers at no self cost.
void filter_contexts(Thread& thread, const std::vector<std::uint8_t>& marks) {
  const ContextTree& tree = thread.contexts;
  const std::size_t size = tree.parent.size();
  std::vector<bool> is_needed(size);
  for (std::size_t node = size; node-- > 0;) {
    if (marks[node] == kInFocus) is_needed[node] = true;
    if (is_needed[node] && tree.parent[node] != kNoId) is_needed[tree.parent[node]] = true;
  }
  ContextTree kept;
  kept.costs.resize(tree.costs.size());
  std::vector<ContextId> new_id(size, kNoId);
  for (std::size_t node = 0; node < size; ++node) {
    if (!is_needed[node]) continue;
    new_id[node] = static_cast<ContextId>(kept.parent.size());
    kept.parent.push_back(tree.parent[node] == kNoId ? kNoId : new_id[tree.parent[node]]);
    kept.function.push_back(tree.function[node]);
    kept.calls.push_back(tree.calls[node]);
    for (std::size_t event = 0; event < tree.costs.size(); ++event) {
      kept.costs[event].push_back(marks[node] == kInFocus ? tree.costs[event][node] : 0);
    }
  }
  thread.contexts = std::move(kept);
  renumber_guesses_and_times(thread, new_id, marks);
}

// Pairs contexts with the rows of another table that have the same key, to share out their figures.
class FigureSharing {
 public:
  void add_context(std::optional<std::uint64_t> key) {
    group_of_context_.push_back(key ? groups_.try_emplace(*key, groups_.size()).first->second
                                    : kNoId);
    has_row_.resize(groups_.size());
  }

  // False if no context has the key. The old table has `old_row`, or else it is kNoId.
  bool add_row(std::uint64_t key, std::uint32_t old_row) {
    const auto found = groups_.find(key);
    if (found == groups_.end()) return false;
    group_of_row_.push_back(found->second);
    old_rows_.push_back(old_row);
    has_row_[found->second] = true;
    return true;
  }

  [[nodiscard]] bool lacks_row(ContextId context) const {
    return group_of_context_[context] != kNoId && !has_row_[group_of_context_[context]];
  }

  [[nodiscard]] std::vector<std::uint64_t> share(std::span<const std::uint64_t> by_context,
                                                 std::span<const std::uint64_t> by_old_row) const {
    std::vector<std::uint64_t> totals(groups_.size());
    for (std::size_t context = 0; context < by_context.size(); ++context) {
      const std::uint32_t group = group_of_context_[context];
      if (group != kNoId) totals[group] += by_context[context];
    }
    std::vector<std::uint64_t> weights;
    for (const std::uint32_t row : old_rows_) weights.push_back(row == kNoId ? 0 : by_old_row[row]);
    return apportion(totals, group_of_row_, weights);
  }

 private:
  absl::flat_hash_map<std::uint64_t, std::uint32_t> groups_;
  std::vector<std::uint32_t> group_of_context_;
  std::vector<std::uint32_t> group_of_row_;
  std::vector<std::uint32_t> old_rows_;
  std::vector<bool> has_row_;
};

LocationId add_entry_location(Profile& profile, FunctionId id) {
  const Function& function = profile.functions[id];
  profile.locations.push_back({function.address, id, function.file, function.line});
  return static_cast<LocationId>(profile.locations.size() - 1);
}

LocationCosts self_costs_like_tree(Profile& profile, const Thread& thread) {
  const ContextTree& tree = thread.contexts;
  FigureSharing sharing;
  for (const FunctionId function : tree.function) sharing.add_context(function);
  LocationCosts self;
  for (std::uint32_t row = 0; row < thread.self.location.size(); ++row) {
    const LocationId location = thread.self.location[row];
    if (sharing.add_row(profile.locations[location].function, row)) {
      self.location.push_back(location);
    }
  }
  for (ContextId node = 0; node < tree.parent.size(); ++node) {
    if (!sharing.lacks_row(node)) continue;
    sharing.add_row(tree.function[node], kNoId);
    self.location.push_back(add_entry_location(profile, tree.function[node]));
  }
  for (std::size_t event = 0; event < tree.costs.size(); ++event) {
    self.costs.push_back(sharing.share(tree.costs[event], thread.self.costs[event]));
  }
  return self;
}

CallEdges calls_like_tree(Profile& profile, const Thread& thread,
                          const std::vector<bool>& is_outermost) {
  const ContextTree& tree = thread.contexts;
  const auto caller_of = [&](ContextId node) { return tree.function[tree.parent[node]]; };
  FigureSharing sharing;
  for (ContextId node = 0; node < tree.parent.size(); ++node) {
    sharing.add_context(tree.parent[node] == kNoId
                            ? std::nullopt
                            : std::optional(pair_key(caller_of(node), tree.function[node])));
  }
  CallEdges calls;
  const auto add = [&](LocationId site, FunctionId callee, std::uint32_t old_row) {
    if (!sharing.add_row(pair_key(profile.locations[site].function, callee), old_row)) return;
    calls.site.push_back(site);
    calls.callee.push_back(callee);
  };
  for (std::uint32_t row = 0; row < thread.calls.site.size(); ++row) {
    add(thread.calls.site[row], thread.calls.callee[row], row);
  }
  for (ContextId node = 0; node < tree.parent.size(); ++node) {
    if (!sharing.lacks_row(node)) continue;
    add(add_entry_location(profile, caller_of(node)), tree.function[node], kNoId);
  }
  calls.count = sharing.share(tree.calls, thread.calls.count);
  for (std::size_t event = 0; event < tree.costs.size(); ++event) {
    std::vector<std::uint64_t> costs = subtree_costs(tree.parent, tree.costs[event]);
    for (std::size_t node = 0; node < costs.size(); ++node) {
      if (!is_outermost[node]) costs[node] = 0;
    }
    calls.costs.push_back(sharing.share(costs, thread.calls.costs[event]));
  }
  return calls;
}

FunctionId incomplete_stack_function(Profile& profile) {
  const StringId name = profile.strings.intern(kIncompleteStack);
  const auto found = std::ranges::find(profile.functions, name, &Function::name);
  if (found != profile.functions.end()) return found - profile.functions.begin();
  profile.objects.push_back({name, 0});
  profile.functions.push_back({.name = name,
                               .object = static_cast<ObjectId>(profile.objects.size() - 1),
                               .kind = FunctionKind::kSynthetic});
  return profile.functions.size() - 1;
}

// Moves each context with a guessed caller below `root`. Marks the contexts that have costs.
std::vector<std::uint8_t> cut_at_guesses(Thread& thread, FunctionId root) {
  const ContextTree old = std::exchange(thread.contexts, {});
  ContextTree& tree = thread.contexts;
  tree.costs.resize(old.costs.size());
  absl::flat_hash_map<std::uint64_t, ContextId> ids;
  const auto child = [&](ContextId parent, FunctionId function) {
    const auto [entry, is_new] = ids.try_emplace(pair_key(parent, function), ids.size());
    if (is_new) {
      tree.parent.push_back(parent);
      tree.function.push_back(function);
      tree.calls.push_back(0);
      for (std::vector<std::uint64_t>& costs : tree.costs) costs.push_back(0);
    }
    return entry->second;
  };
  std::vector<bool> is_cut(old.parent.size());
  for (const ContextId node : std::exchange(thread.guesses, {}).context) is_cut[node] = true;
  std::vector<ContextId> new_id;
  std::vector<std::uint8_t> marks(old.parent.size() + 1);
  for (std::size_t node = 0; node < old.parent.size(); ++node) {
    const ContextId parent = old.parent[node] == kNoId ? kNoId : new_id[old.parent[node]];
    const ContextId id =
        new_id.emplace_back(child(is_cut[node] ? child(kNoId, root) : parent, old.function[node]));
    tree.calls[id] += old.calls[node];
    for (std::size_t event = 0; event < old.costs.size(); ++event) {
      tree.costs[event][id] += old.costs[event][node];
      if (old.costs[event][node] != 0) marks[id] = kInFocus;
    }
  }
  for (ContextId& context : thread.timeline.context) context = new_id[context];
  return marks;
}

}  // namespace

void drop_guessed_frames(Profile& profile) {
  const auto has_guesses = [](const Thread& thread) { return !thread.guesses.context.empty(); };
  if (std::ranges::none_of(profile.threads, has_guesses)) return;
  const FunctionId root = incomplete_stack_function(profile);
  const std::vector<std::uint32_t> groups = one_group_per_function(profile);
  OutermostFinder finder(groups, groups.size());
  for (Thread& thread : profile.threads) {
    if (!has_guesses(thread)) continue;
    filter_contexts(thread, cut_at_guesses(thread, root));
    thread.calls = calls_like_tree(profile, thread, finder.find(thread.contexts));
  }
}

void filter_stacks(Profile& profile, const std::optional<std::vector<FunctionId>>& focus,
                   const std::vector<FunctionId>& ignored) {
  std::vector<std::uint8_t> marks(profile.functions.size(), focus ? 0 : kInFocus);
  if (focus) {
    for (const FunctionId function : *focus) marks[function] |= kInFocus;
  }
  for (const FunctionId function : ignored) marks[function] |= kIgnored;
  const std::vector<std::uint32_t> groups = one_group_per_function(profile);
  OutermostFinder finder(groups, groups.size());
  for (Thread& thread : profile.threads) {
    filter_contexts(thread, mark_contexts(thread.contexts, marks));
    thread.self = self_costs_like_tree(profile, thread);
    thread.calls = calls_like_tree(profile, thread, finder.find(thread.contexts));
    thread.jumps = {};
  }
}

}  // namespace callscope
