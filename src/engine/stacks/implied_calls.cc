#include "engine/stacks/implied_calls.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

#include "engine/regions/name_suffixes.h"
#include "engine/regions/regions.h"
#include "engine/translate/linker.h"

namespace callscope::engine {
namespace {

absl::flat_hash_map<std::tuple<BlockId, std::uint16_t, BlockId, CallStyle, bool>, EdgeId>
    implied_edges;

// Uncounted code has no suffix, yet the call must come from the caller's own name.
Site with_suffix(Site site, Variant variant) {
  if (site.block == kNone) return site;
  const Block& block = code_cache().blocks[site.block];
  if (block.variant.name_suffix == variant.name_suffix) return site;
  const Block& owner =
      block.traits.owner == kNone ? block : code_cache().blocks[block.traits.owner];
  return {block_for(owner.address + owner.last_instruction_offset, variant), 0};
}

NodeId node_of_call(NodeId caller, Site site, Address target, CallStyle style) {
  BlockId block = block_for(target, {});
  SeparateName name{};
  if (settings().separates_names()) {
    // Only a plain call of a function with bounds leads to a twin.
    const Block& callee = code_cache().blocks[block];
    if (!settings().has_twins() ||
        (style == CallStyle::kPlain && callee.function < kGeneratedCode)) {
      name = separate_name(caller, callee.function);
    }
    block = block_for(target, {.name_suffix = name.suffix});
    site = with_suffix(site, {.name_suffix = name_suffix_of(caller)});
  }
  EdgeId& edge = implied_edges[{site.block, site.index, block, style, name.is_recursive}];
  if (edge == 0) {
    Callee callee = callee_at(locate(target), target, block, style);
    if (name.identity != 0) callee.identity = name.identity;
    if (name.is_recursive) callee.triggers = 0;
    edge = add_call_edge({site.block, block, site.index, EdgeKind::kImpliedCall}, callee);
  }
  return node_for(caller, edge);
}

}  // namespace

Site end_of(BlockId block) {
  if (block == kNone) return {};
  return {block, static_cast<std::uint16_t>(
                     std::max(code_cache().blocks[block].instruction_count - 1, 0))};
}

void imply_call(Thread& thread, NodeId caller, Site site, Address target, CallStyle style) {
  const NodeId node = node_of_call(caller, site, target, style);
  const NodeId context = context_of(node);
  thread.state.shadow_top->doubled_context = 2 * context;
  fire_entry_triggers(thread, node);
  if (!variant_in(thread, context).counts()) return;
  ++thread.counts.nodes[node].calls;
  thread.counts.header.last_context = 2 * context;
}

void imply_frame(Thread& thread, const CallSite& call, Site site, Address stack_pointer,
                 Address target) {
  resolve_frames(thread);
  const NodeId caller = thread.context();
  thread.state.shadow_top = thread.shadow.make_room(thread.state.shadow_top + 1);
  *thread.state.shadow_top = {stack_pointer, &call, 0, 0};
  imply_call(thread, caller, site, target, CallStyle::kPlain);
}

void resolve_frames(Thread& thread) {
  const std::span frames = thread.shadow.frames(thread.state.shadow_top);
  std::size_t depth = frames.size();
  while (depth > 0 && is_unresolved(frames[depth - 1])) --depth;
  for (; depth < frames.size(); ++depth) {
    Frame& frame = frames[depth];
    NodeId context = depth == 0 ? shared::kRootNode : frames[depth - 1].doubled_context / 2;
    EdgeId edge = frame.doubled_context / 2;
    if (edge == 0) edge = edge_of_key(frame.site->context_key);
    // A frame that is still in a stub has no edge yet.
    if (edge != 0) {
      const Callee callee = callee_of_edge(edge);
      context = context_of(
          node_of_call(context, depth == 0 ? Site{} : end_of(frame.site->block),
                       code_cache().blocks[callee.block].address,
                       callee.style == CallStyle::kResolver ? callee.style : CallStyle::kPlain));
    }
    frame.doubled_context = 2 * context;
  }
}

EdgeId name_suffix_of(NodeId context) {
  if (!settings().separates_names() || context < shared::kFirstRealNode) return 0;
  return code_cache().blocks[describe_context(context).callee.block].variant.name_suffix;
}

}  // namespace callscope::engine
