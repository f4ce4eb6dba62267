// Turns a thread's nodes into its tree of stacks and its call edges. The engine has a node for
// each call site, which gives each site its exact inclusive cost. The profile has a row for each
// function on a stack.
#pragma once

#include <vector>

#include "count/code_names.h"
#include "count/node_positions.h"
#include "count/rows_by_location.h"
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

  struct NodeRow {
    ContextId stack : 31;
    std::uint32_t adds_to_edge : 1;  // Its inclusive cost is part of its call edge's.
  };

  [[nodiscard]] shared::Node node_of(shared::NodeId id) const;
  [[nodiscard]] std::uint32_t link_position(shared::Node node) const;
  void use_edge_of(shared::NodeId id);
  std::vector<NodeRow> add_stacks(ThreadRecord& record, ContextTree& tree);

  LogNames& names_;
  const LogView& log_;
  NodePositions positions_;  // In the record.
  std::vector<std::uint32_t> use_of_edge_;
  std::vector<UsedEdge> used_edges_;
  RowsByLocation call_rows_;
  CostColumns inclusive_;  // Of each used edge.
  std::uint64_t merged_instructions_ = 0;
};

}  // namespace callscope::count
