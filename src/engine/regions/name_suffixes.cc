#include "engine/regions/name_suffixes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "engine/stacks/implied_calls.h"
#include "engine/translate/code_cache.h"

namespace callscope::engine {
namespace {

// A suffix is a list. Its head holds the depth of recursion, and each further link one caller.
struct SuffixLink {
  BlockId caller;
  std::uint16_t depth;
  EdgeId rest;
};

absl::flat_hash_map<EdgeId, SuffixLink> suffix_links;
absl::flat_hash_map<std::tuple<FunctionKey, std::uint16_t, EdgeId>, EdgeId> suffix_ids;
absl::flat_hash_map<std::pair<FunctionKey, EdgeId>, FunctionKey> name_identities;
absl::flat_hash_map<std::pair<NodeId, FunctionKey>, SeparateName> separate_names;

EdgeId intern_suffix(const SuffixLink& link) {
  const FunctionKey caller = link.caller == kNone ? 0 : code_cache().blocks[link.caller].function;
  EdgeId& id = suffix_ids[{caller, link.depth, link.rest}];
  if (id == 0) {
    id = log_edge({link.caller, link.rest, link.depth, EdgeKind::kNameSuffix});
    suffix_links[id] = link;
  }
  return id;
}

EdgeId first_callers(EdgeId callers, int count) {
  if (callers == 0 || count == 0) return 0;
  const SuffixLink link = suffix_links[callers];
  return intern_suffix({link.caller, 0, first_callers(link.rest, count - 1)});
}

EdgeId callers_of(NodeId caller, FunctionKey function) {
  if (caller < shared::kFirstRealNode || settings().named_callers == 0) return 0;
  const Callee calling = describe_context(caller).callee;
  const EdgeId outer = suffix_links[name_suffix_of(caller)].rest;
  // As in Callgrind, a function that calls itself is not named as its own caller.
  if (calling.function == function) return outer;
  return intern_suffix({calling.block, 0, first_callers(outer, settings().named_callers - 1)});
}

std::uint16_t deepest_activation(NodeId context, FunctionKey function) {
  std::uint16_t depth = 0;
  for (; context >= shared::kFirstRealNode; context = describe_context(context).parent) {
    if (describe_context(context).callee.function != function) continue;
    depth = std::max({depth, suffix_links[name_suffix_of(context)].depth, std::uint16_t{1}});
  }
  return depth;
}

SeparateName name_with(FunctionKey function, std::uint16_t depth, EdgeId callers,
                       bool is_recursive) {
  if (depth == 1 && callers == 0) return {0, 0, is_recursive};
  const EdgeId suffix = intern_suffix({kNone, depth, callers});
  const FunctionKey unused = kFunctionKeyLimit - 1 - name_identities.size();
  return {suffix, name_identities.try_emplace({function, suffix}, unused).first->second,
          is_recursive};
}

}  // namespace

SeparateName separate_name(NodeId caller, FunctionKey function) {
  const auto [known, is_new] = separate_names.try_emplace({caller, function});
  if (!is_new) return known->second;
  const std::uint16_t outer = deepest_activation(caller, function);
  const auto depth = std::min<std::uint16_t>(outer + 1, settings().recursion_levels);
  return known->second = name_with(function, depth, callers_of(caller, function), outer > 0);
}

SeparateName twin_name(FunctionKey function) { return name_with(function, 2, 0, true); }

}  // namespace callscope::engine
