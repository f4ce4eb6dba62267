// What call edges alone can tell, for profiles without stacks such as Callgrind's.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// The functions of some threads as nodes, with one edge for each caller and callee.
class CallGraph {
 public:
  struct Costs {
    std::vector<std::uint64_t> self;       // By node.
    std::vector<std::uint64_t> inclusive;  // By node, with recursion counted once.
    std::vector<std::uint64_t> called;     // By node: what the edges from other functions hold.
    std::vector<std::uint64_t> cycle;      // By cycle: its members' cost, with all that they call.
    std::vector<std::uint64_t> edge;
  };

  // Both must outlive the graph.
  CallGraph(const Profile& profile, std::vector<const Thread*> threads);
  // Of all threads.
  explicit CallGraph(const Profile& profile);

  [[nodiscard]] Costs costs_of(EventId event) const;
  // Whether a function can be on the stack twice, for all that the edges show.
  [[nodiscard]] bool is_recursive(std::uint32_t node) const { return is_recursive_[cycle[node]]; }

  // By node. Functions that can call one another share a cycle, and any other has its own.
  std::vector<FunctionId> function;
  std::vector<std::uint32_t> cycle;
  // By edge.
  std::vector<std::uint32_t> caller;
  std::vector<std::uint32_t> callee;
  std::vector<std::uint64_t> count;
  // For each row of the threads' CallEdges in turn.
  std::vector<std::uint32_t> edge_of_call;

 private:
  void add_inclusive_costs(Costs& costs) const;

  std::vector<const Thread*> threads_;
  std::vector<std::uint32_t> node_of_cost_;  // For each row of their LocationCosts in turn.
  std::vector<bool> is_recursive_;           // By cycle.
};

// Most producers charge a call in full even if its callee is on the stack already. This scales
// the calls within each cycle until no function costs more than its cycle, and adds a caveat.
void limit_costs_in_cycles(Profile& profile);

}  // namespace callscope
