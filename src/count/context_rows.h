// Turns a thread's nodes into its tree of stacks and its call edges. The engine has a node for
// each call site, which gives each site its exact inclusive cost. The profile has a row for each
// function on a stack.
#pragma once

#include <vector>

#include "count/code_names.h"
#include "count/thread_record.h"

namespace callscope::count {

// Keeps its tables between threads, so that a short thread costs little in a large program. Its
// three steps come in order for each.
class ContextRows {
 public:
  explicit ContextRows(LogNames& names) : names_(names), log_(names.log) {}

  void name_callees(ThreadRecord& record);
  // Uses up the record's calls and costs. It asks for no name, so another thread may meanwhile.
  void fill_tree(ThreadRecord& record, ContextTree& tree);
  void fill_calls(CallEdges& calls);

  // The instructions that ran in stacks past the context limit.
  [[nodiscard]] std::uint64_t merged_instructions() const { return merged_instructions_; }

 private:
  struct UsedEdge {
    shared::EdgeId id;
    FunctionId callee;
    bool is_generated;
    bool is_call = false;
    std::uint64_t calls = 0;
  };

  struct NodeRows {
    ContextId stack;
    std::uint32_t link;  // A position in the record, or kNoId.
    std::uint32_t edge;  // The used edge that its inclusive cost belongs to, or kNoId.
  };

  [[nodiscard]] shared::Node node_of(shared::NodeId id) const;
  void use_node(shared::NodeId id, std::uint32_t position);
  std::vector<NodeRows> add_stacks(ThreadRecord& record, ContextTree& tree);

  LogNames& names_;
  const LogView& log_;
  std::vector<std::uint32_t> position_of_node_;  // In the record.
  std::vector<std::uint32_t> use_of_edge_;
  std::vector<UsedEdge> used_edges_;
  CostColumns inclusive_;  // Of each used edge.
  std::uint64_t merged_instructions_ = 0;
};

}  // namespace callscope::count
