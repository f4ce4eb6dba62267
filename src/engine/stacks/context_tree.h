// The calling contexts of an address space. All threads share the tree and keep their own counts,
// so a coroutine may resume on any thread.
//
// Recursion must fold, yet a function must not leave the path while it is on the stack. So a path
// is cut into segments, each begun by a function that was not on it before. Within a segment the
// set of functions on the stack is the same, and each function has one context. A -> B -> A -> B
// thus folds into A;B;A, and the subtree of a segment's head is exactly its inclusive cost.
#pragma once

#include <cstdint>

#include "engine/runtime/lock.h"
#include "engine/runtime/log.h"
#include "engine/runtime/thread.h"
#include "engine/stacks/function_key.h"
#include "engine/translate/code_regions.h"

namespace callscope::engine {

enum class CallStyle : std::uint8_t {
  kPlain,
  kIntoMiddle,  // A jump into a function's body: no call if it returns to the calling function.
  kResolver,    // Into the lazy-binding resolver, whose context must tell which call made it.
};

// Where a call edge leads.
struct Callee {
  FunctionKey function;
  FunctionKey identity;  // What recursion folds by: the function, or one of its separate names.
  BlockId block;
  BlockId calling_block;
  CallStyle style;
  std::uint8_t triggers;
  bool has_twin = false;  // A recursive call takes the next edge instead, to the name "f'2".
};

inline Callee callee_at(const Place& place, Address address, BlockId block, CallStyle style) {
  const FunctionKey function = called_function(place, address);
  return {function, function, block, kNone, style, place.triggers};
}

void start_context_tree(std::uint32_t limit);

// Logs a call edge. This needs the engine's lock.
EdgeId add_call_edge(const shared::Edge& edge, const Callee& callee);
const Callee& callee_of_edge(EdgeId edge);
// Added to a doubled context, this gives the key of the thread's context cache.
std::uint64_t context_key(EdgeId edge);
constexpr EdgeId edge_of_key(std::uint64_t key) { return key >> 32; }

// Is added to the doubled id of a node that took such an edge, in a thread's context cache.
inline constexpr std::uint32_t kTwinMark = 1;

NodeId node_for(NodeId caller, EdgeId edge);
NodeId context_of(NodeId node);

struct ContextInfo {
  NodeId parent;
  Callee callee;
};
ContextInfo describe_context(NodeId context);

// How many functions with each kind of lasting trigger are on a context's path.
struct OpenTriggers {
  std::uint16_t toggles;
  std::uint16_t dumps;
  bool operator==(const OpenTriggers&) const = default;
};
OpenTriggers open_triggers(NodeId context);
// Those of the callee, if this is its outermost activation.
int triggers_opened_by(NodeId node);

// Call before a second thread starts.
void share_context_tree();
// Held across fork.
Lock& context_tree_lock();

}  // namespace callscope::engine
