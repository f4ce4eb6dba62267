// Translated code calls in here with the program's vector registers live, so this file is compiled
// without them and calls no library.
#include "engine/stacks/context_tree.h"

#include <new>
#include <utility>

#include "engine/runtime/memory.h"
#include "engine/stacks/node_index.h"

namespace callscope::engine {
namespace {

// Nodes lie in the order in which they were first reached, so a subtree that runs again is read
// almost in sequence. Lists keep that order, where a hash table would miss the cache every time.
struct Node {
  NodeId parent;
  EdgeId edge : 24;
  std::uint32_t listed_children : 5;
  std::uint32_t is_twin : 1;
  std::uint32_t is_folded : 1;
  std::uint32_t is_on_path : 1;
  NodeId next_sibling;  // In a ring.
  NodeId next_child;    // To try first. A folded node has none, and holds its context here.
};
static_assert(shared::kMaxEdges <= 1U << 24);

// Further children go into a hash table.
constexpr std::uint32_t kMaxListedChildren = 24;

struct NodeTriggers {
  OpenTriggers open;
  std::uint8_t opened;
};

template <typename T>
T* reserve_table(std::size_t size) {
  return reinterpret_cast<T*>(reserve_far(size * sizeof(T)));
}

class ContextTree {
 public:
  explicit ContextTree(std::uint32_t limit) : limit_(limit) {
    nodes.add({.is_on_path = 1});
    nodes.add({});
  }

  NodeId find_or_add(NodeId parent, EdgeId edge) {
    if (const NodeId found = find(parent, edge)) return found;
    if (nodes.size() >= limit_) {
      parent = shared::kMergedNode;
      if (const NodeId found = find(parent, edge)) return found;
      if (nodes.size() == shared::kMaxNodesWithEvents && settings().has_events()) {
        fail("the program needs too many calling contexts");
      }
    }
    return add(parent, edge);
  }

  [[nodiscard]] NodeId context_of(NodeId node) const {
    return nodes[node].is_folded != 0 ? nodes[node].next_child : node;
  }
  [[nodiscard]] const Callee& callee_of(NodeId node) const {
    return callees[nodes[node].edge + nodes[node].is_twin];
  }

  StableArray<Node> nodes{shared::kMaxNodes, "calling contexts"};
  Callee* callees = reserve_table<Callee>(shared::kMaxEdges);
  NodeTriggers* triggers = reserve_table<NodeTriggers>(shared::kMaxNodes);
  Lock lock;

 private:
  struct Step {
    NodeId node;
    FunctionKey function;
    NodeId segment;
    FunctionKey segment_function;
  };

  // Calls tend to come in the same order as before, so the search starts after the last one found.
  NodeId find(NodeId parent_id, EdgeId edge) {
    Node& parent = nodes[parent_id];
    if (parent.listed_children > kMaxListedChildren) return many_children_.find(parent_id, edge);
    for (std::uint32_t left = parent.listed_children; left > 0; --left) {
      const Node& child = nodes[last_tried_ = parent.next_child];
      parent.next_child = child.next_sibling;
      if (child.edge != edge) continue;
      __builtin_prefetch(&nodes[child.next_sibling]);
      __builtin_prefetch(&nodes[child.next_child]);
      return last_tried_;
    }
    return 0;
  }

  // After find() has gone round the ring in vain.
  void adopt(NodeId parent_id, NodeId child) {
    Node& parent = nodes[parent_id];
    if (parent.listed_children > kMaxListedChildren) {
      return many_children_.insert(parent_id, nodes[child].edge, child);
    }
    if (parent.listed_children == 0) parent.next_child = last_tried_ = child;
    nodes[last_tried_].next_sibling = child;
    nodes[child].next_sibling = parent.next_child;
    if (++parent.listed_children <= kMaxListedChildren) return;
    for (std::uint32_t left = parent.listed_children; left > 0; --left) {
      many_children_.insert(parent_id, nodes[child].edge, child);
      child = nodes[child].next_sibling;
    }
  }

  [[gnu::noinline]] NodeId add(NodeId parent, EdgeId edge) {
    const NodeId id = nodes.size();
    __builtin_prefetch(&callees[edge]);
    move_path_to(parent);
    const bool is_twin = callees[edge].has_twin && occurrences_[callees[edge].identity] != 0;
    const EdgeId taken = is_twin ? edge + 1 : edge;
    const Callee callee = callees[taken];
    const bool is_recursive = occurrences_[callee.identity] != 0;
    const bool is_into_middle = callee.style == CallStyle::kIntoMiddle;
    const bool returns =
        is_into_middle && depth_ > 1 && path_[depth_ - 1].function == callee.identity;
    NodeId context = id;
    if (returns) {
      context = path_[depth_ - 1].node;
    } else if (is_recursive && callee.style != CallStyle::kResolver) {
      context = context_in_segment(path_[depth_], callee.identity, id);
    }
    const bool is_folded = context != id;
    const bool is_call = !returns && !(is_into_middle && parent == shared::kRootNode);
    Node& node = nodes[nodes.add({.parent = parent, .next_child = is_folded ? context : 0})];
    node.edge = edge;
    node.is_twin = is_twin;
    node.is_folded = is_folded;
    adopt(parent, id);
    if (settings().has_triggers && !is_folded) {
      note_triggers(id, parent, is_recursive ? 0 : callee.triggers);
    }
    log_node(id, {is_folded ? context : parent, taken, is_folded, is_call, is_recursive});
    return id;
  }

  void note_triggers(NodeId node, NodeId parent, std::uint8_t opened) const {
    triggers[node] = {triggers[parent].open, opened};
    if ((opened & shared::kToggle) != 0) ++triggers[node].open.toggles;
    if ((opened & shared::kDumpAfter) != 0) ++triggers[node].open.dumps;
  }

  NodeId context_in_segment(const Step& caller, FunctionKey function, NodeId candidate) {
    if (caller.function == function) return caller.node;
    if (caller.segment_function == function) return caller.segment;
    if (const NodeId found = members_.find(caller.segment, function)) return found;
    members_.insert(caller.segment, function, candidate);
    return candidate;
  }

  // New nodes tend to appear near one another, so moving one path is much cheaper than walking to
  // the root for each.
  void move_path_to(NodeId context) {
    std::uint32_t missing = 0;
    NodeId common = context;
    for (; nodes[common].is_on_path == 0; common = nodes[common].parent) ++missing;
    for (; path_[depth_].node != common; --depth_) {
      nodes[path_[depth_].node].is_on_path = 0;
      --occurrences_[path_[depth_].function];
    }
    for (std::uint32_t step = missing; step > 0; --step, context = nodes[context].parent) {
      path_[depth_ + step].node = context;
    }
    for (; missing > 0; --missing) {
      const Step& outer = path_[depth_];
      Step& step = path_[++depth_];
      step.function = callee_of(step.node).identity;
      nodes[step.node].is_on_path = 1;
      const bool begins_segment = occurrences_[step.function]++ == 0;
      step.segment = begins_segment ? step.node : outer.segment;
      step.segment_function = begins_segment ? step.function : outer.segment_function;
    }
  }

  std::uint32_t limit_;
  NodeId last_tried_ = 0;
  Step* path_ = reserve_table<Step>(shared::kMaxNodes);
  std::uint32_t depth_ = 0;
  std::uint16_t* occurrences_ = reserve_table<std::uint16_t>(kFunctionKeyLimit);  // On the path.
  NodeIndex many_children_;  // By parent and edge.
  NodeIndex members_;        // By segment and function.
};

ContextTree* tree;
bool tree_is_shared;

struct TreeGuard {
  TreeGuard() {
    if (tree_is_shared) tree->lock.lock();
  }
  TreeGuard(const TreeGuard&) = delete;
  TreeGuard& operator=(const TreeGuard&) = delete;
  ~TreeGuard() {
    if (tree_is_shared) tree->lock.unlock();
  }
};

// Even, and small enough that adding a doubled context never carries into the edge's half.
std::uint32_t scatter(EdgeId edge) { return (edge * 0x9e3779b1U >> 17) * 2; }

}  // namespace

NodeId node_for(NodeId caller, EdgeId edge) {
  const TreeGuard guard;
  return tree->find_or_add(caller, edge);
}

void start_context_tree(std::uint32_t limit) {
  tree = new (reserve_far(sizeof(ContextTree))) ContextTree(limit + shared::kFirstRealNode);
}

EdgeId add_call_edge(const shared::Edge& edge, const Callee& callee) {
  const EdgeId id = log_edge(edge);
  tree->callees[id] = callee;
  tree->callees[id].calling_block = edge.from;
  return id;
}

const Callee& callee_of_edge(EdgeId edge) { return tree->callees[edge]; }

std::uint64_t context_key(EdgeId edge) { return std::uint64_t{edge} << 32 | scatter(edge); }

// The nodes that were made just after the wanted one tend to be wanted next, and lie beside it.
extern "C" [[gnu::flatten]] void callscope_fill_context_cache(Thread& thread, std::uint64_t key) {
  constexpr NodeId kReadAhead = 15;
  constexpr NodeId kNodesPerLine = 64 / sizeof(Node);
  const TreeGuard guard;
  const StableArray<Node>& nodes = tree->nodes;
  const EdgeId edge = edge_of_key(key);
  const NodeId wanted =
      tree->find_or_add((static_cast<std::uint32_t>(key) - scatter(edge)) / 2, edge);
  const auto place_of = [](std::uint64_t its_key) { return its_key / 2 % kContextCacheEntries; };
  const auto remember = [&](std::uint64_t its_key, NodeId id) {
    __builtin_prefetch(&thread.counts.nodes[id]);
    thread.context_cache[place_of(its_key)] = {its_key, 2 * id + nodes[id].is_twin * kTwinMark,
                                               2 * tree->context_of(id)};
  };
  thread.context_cache[place_of(key) ^ 1] = thread.context_cache[place_of(key)];
  if (wanted + kReadAhead < nodes.size()) {
    // These come from memory, so ask for all at once, and for those of the next miss too.
    for (NodeId ahead = 0; ahead <= 2 * (kReadAhead + 1); ahead += kNodesPerLine) {
      __builtin_prefetch(&nodes[wanted + ahead]);
    }
    for (NodeId id = wanted + kReadAhead; id > wanted; --id) {
      __builtin_prefetch(&nodes[nodes[id].next_sibling]);
      remember(context_key(nodes[id].edge) + 2 * std::uint64_t{nodes[id].parent}, id);
    }
  }
  remember(key, wanted);
}

NodeId context_of(NodeId node) { return tree->context_of(node); }

ContextInfo describe_context(NodeId context) {
  return {tree->nodes[context].parent, tree->callee_of(context)};
}

OpenTriggers open_triggers(NodeId context) {
  return settings().has_triggers ? tree->triggers[context].open : OpenTriggers{};
}

int triggers_opened_by(NodeId node) {
  return settings().has_triggers ? tree->triggers[node].opened : 0;
}

void share_context_tree() { tree_is_shared = true; }

Lock& context_tree_lock() { return tree->lock; }

}  // namespace callscope::engine
