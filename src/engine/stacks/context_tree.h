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

namespace callscope::engine {

enum class CallStyle : std::uint8_t {
  kPlain,
  kIntoMiddle,  // A jump into a function's body: no call if it returns to the calling function.
  kResolver,    // Into the lazy-binding resolver, whose context must tell which call made it.
};

void start_context_tree(std::uint32_t limit);

// Logs a call edge. This needs the engine's lock.
EdgeId add_call_edge(const shared::Edge& edge, FunctionKey callee, CallStyle style);
// Added to a doubled context, this gives the key of the thread's context cache.
std::uint64_t context_key(EdgeId edge);

// Counts a call over `edge` from the context `caller`, and makes it the innermost frame's context.
void enter_context(Thread& thread, NodeId caller, EdgeId edge);

struct ContextInfo {
  NodeId parent;
  FunctionKey function;
  BlockId calling_block;
  CallStyle style;
};
ContextInfo describe_context(NodeId context);

// Call before a second thread starts.
void share_context_tree();
// Held across fork.
Lock& context_tree_lock();

}  // namespace callscope::engine
