// What the page shows on the edges of a call graph, besides their costs.
#pragma once

#include <vector>

#include "analysis/call_graph.h"

namespace callscope {

// Within each function, a tree of the functions that were inlined into it.
struct InlinedCode {
  struct Node {
    FunctionId host;
    std::uint32_t outer;  // An earlier node, or none.
    StringId name;
    std::uint64_t self;
  };
  std::vector<Node> nodes;
  // By edge: the innermost node that holds all of its call sites, or none.
  std::vector<std::uint32_t> node_of_edge;
};

// `graph` must be of all threads.
InlinedCode find_inlined_code(const Profile& profile, EventId event, const CallGraph& graph);

struct GuessedEdge {
  FunctionId caller;
  FunctionId callee;
  FrameMethod method;
  std::uint64_t guessed = 0;  // The cost below the frames whose caller was guessed.
  std::uint64_t whole = 0;    // And below all such frames.
};

std::vector<GuessedEdge> find_guessed_edges(const Profile& profile, EventId event);

}  // namespace callscope
