// Turns a thread's nodes into its tree of stacks and its call edges. The engine has a node for
// each call site, which gives each site its exact inclusive cost. The profile has a row for each
// function on a stack.
#pragma once

#include <vector>

#include "count/code_names.h"
#include "count/thread_record.h"

namespace callscope::count {

// Keeps its tables between threads, so that a short thread costs little in a large program.
class ContextRows {
 public:
  explicit ContextRows(LogNames& names) : names_(names), log_(names.log) {}

  // Uses up the record's costs.
  void fill(ThreadRecord& record, Thread& thread);

  // The instructions that ran in stacks past the context limit.
  [[nodiscard]] std::uint64_t merged_instructions() const { return merged_instructions_; }

 private:
  struct NodeRows {
    ContextId stack;
    std::uint32_t call;  // The row of the call edge that its inclusive cost belongs to, or kNoId.
  };

  void add_missing_contexts(ThreadRecord& record);
  std::vector<NodeRows> add_rows(const ThreadRecord& record, Thread& thread);
  std::uint32_t call_row(shared::EdgeId id, CallEdges& calls);
  [[nodiscard]] bool is_nested_generated_code(const ContextTree& tree, ContextId row) const;

  LogNames& names_;
  const LogView& log_;
  std::vector<std::uint32_t> position_of_node_;  // In the record.
  std::vector<std::uint32_t> call_row_of_edge_;
  std::vector<shared::EdgeId> edges_with_rows_;
  absl::flat_hash_map<std::pair<LocationId, FunctionId>, std::uint32_t> call_rows_;
  std::uint64_t merged_instructions_ = 0;
};

}  // namespace callscope::count
