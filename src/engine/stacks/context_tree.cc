// Translated code calls in here with the program's vector registers live, so this file is compiled
// without them and calls no library.
#include "engine/stacks/context_tree.h"

#include <new>

#include "engine/runtime/memory.h"
#include "engine/stacks/node_index.h"

namespace callscope::engine {
namespace {

struct Node {
  NodeId parent;
  EdgeId edge;
  NodeId context;
  FunctionKey function;
  NodeId segment;
  std::uint32_t depth;
};

struct Callee {
  FunctionKey function;
  BlockId calling_block;
  CallStyle style;
};

// The functions on the path to one context. New contexts tend to appear near one another, so
// moving this path is much cheaper than walking to the root for each.
class ActivePath {
 public:
  explicit ActivePath(const StableArray<Node>& nodes) : nodes_(nodes) {}

  bool contains(NodeId context, FunctionKey function) {
    move_to(context);
    return occurrences_[function] != 0;
  }

 private:
  void move_to(NodeId context) {
    NodeId common = context;
    while (nodes_[common].depth > depth_ || path_[nodes_[common].depth] != common) {
      common = nodes_[common].parent;
    }
    for (; depth_ > nodes_[common].depth; --depth_) --occurrences_[nodes_[path_[depth_]].function];
    for (NodeId node = context; node != common; node = nodes_[node].parent) {
      path_[nodes_[node].depth] = node;
      ++occurrences_[nodes_[node].function];
    }
    depth_ = nodes_[context].depth;
  }

  const StableArray<Node>& nodes_;
  NodeId* path_ = reinterpret_cast<NodeId*>(reserve_far(shared::kMaxNodes * sizeof(NodeId)));
  std::uint16_t* occurrences_ =
      reinterpret_cast<std::uint16_t*>(reserve_far(kFunctionKeyLimit * sizeof(std::uint16_t)));
  std::uint32_t depth_ = 0;
};

class ContextTree {
 public:
  explicit ContextTree(std::uint32_t limit) : limit_(limit) {
    for (const NodeId id : {shared::kRootNode, shared::kMergedNode}) {
      nodes.add({shared::kRootNode, 0, id, 0, id, id});
    }
  }

  NodeId find_or_add(NodeId parent, EdgeId edge) {
    const auto same_call = [&](NodeId id) {
      return nodes[id].parent == parent && nodes[id].edge == edge;
    };
    if (const NodeId found = children_.find(parent, edge, same_call)) return found;
    if (nodes.size() >= limit_) {
      parent = shared::kMergedNode;
      if (const NodeId found = children_.find(parent, edge, same_call)) return found;
    }
    return add(parent, edge);
  }

  StableArray<Node> nodes{shared::kMaxNodes, "calling contexts"};
  Callee* callees = reinterpret_cast<Callee*>(reserve_far(shared::kMaxEdges * sizeof(Callee)));
  Lock lock;

 private:
  NodeId add(NodeId parent, EdgeId edge) {
    const Callee callee = callees[edge];
    const Node& caller = nodes[parent];
    const NodeId id = nodes.size();
    Node node{parent, edge, id, callee.function, id, caller.depth + 1};
    const bool returns =
        callee.style == CallStyle::kIntoMiddle && nodes[caller.parent].function == callee.function;
    const bool is_recursive = path_.contains(parent, callee.function);
    if (returns) {
      node.context = caller.parent;
    } else if (is_recursive && callee.style != CallStyle::kResolver) {
      node.segment = caller.segment;
      node.context = context_in_segment(caller.segment, callee.function, id);
    }
    nodes.add(node);
    children_.insert(parent, edge, id);
    const bool resumes = callee.style == CallStyle::kIntoMiddle && parent == shared::kRootNode;
    log_node(id,
             {parent, edge, node.context, returns || resumes ? 0U : 1U, is_recursive ? 1U : 0U});
    return id;
  }

  NodeId context_in_segment(NodeId segment, FunctionKey function, NodeId candidate) {
    if (nodes[segment].function == function) return segment;
    const NodeId found = members_.find(segment, function, [&](NodeId id) {
      return nodes[id].segment == segment && nodes[id].function == function;
    });
    if (found != 0) return found;
    members_.insert(segment, function, candidate);
    return candidate;
  }

  std::uint32_t limit_;
  ActivePath path_{nodes};
  NodeIndex children_;  // By parent and edge.
  NodeIndex members_;   // By segment and function.
};

ContextTree* tree;

// Even, and small enough that adding a doubled context never carries into the edge's half.
std::uint32_t scatter(EdgeId edge) { return (edge * 0x9e3779b1U >> 17) * 2; }

NodeId find_or_add(NodeId parent, EdgeId edge) {
  tree->lock.lock();
  const NodeId node = tree->find_or_add(parent, edge);
  tree->lock.unlock();
  return node;
}

}  // namespace

void start_context_tree(std::uint32_t limit) {
  tree = new (reserve_far(sizeof(ContextTree))) ContextTree(limit + shared::kFirstRealNode);
}

EdgeId add_call_edge(const shared::Edge& edge, FunctionKey callee, CallStyle style) {
  const EdgeId id = log_edge(edge);
  tree->callees[id] = {callee, edge.from, style};
  return id;
}

std::uint64_t context_key(EdgeId edge) { return std::uint64_t{edge} << 32 | scatter(edge); }

extern "C" void callscope_fill_context_cache(Thread& thread, std::uint64_t key) {
  const auto edge = static_cast<EdgeId>(key >> 32);
  const NodeId node = find_or_add((static_cast<std::uint32_t>(key) - scatter(edge)) / 2, edge);
  thread.context_cache[static_cast<std::uint16_t>(key) / 2] = {key, 2 * node,
                                                               2 * tree->nodes[node].context};
}

void enter_context(Thread& thread, NodeId caller, EdgeId edge) {
  const NodeId node = find_or_add(caller, edge);
  ++thread.counts.nodes[node].calls;
  thread.state.shadow_top->doubled_context = 2 * tree->nodes[node].context;
  thread.counts.header.last_context = thread.state.shadow_top->doubled_context;
}

ContextInfo describe_context(NodeId context) {
  const Node& node = tree->nodes[context];
  const Callee& callee = tree->callees[node.edge];
  return {node.parent, node.function, callee.calling_block, callee.style};
}

Lock& context_tree_lock() { return tree->lock; }

}  // namespace callscope::engine
