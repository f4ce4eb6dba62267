// Turns a thread's nodes into its tree of stacks and its call edges. The engine has a node for
// each call site, which gives each site its exact inclusive cost. The profile has a row for each
// function on a stack.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "count/code_names.h"
#include "count/thread_record.h"

namespace callscope::count {

class ContextRows {
 public:
  ContextRows(LogNames& names, const Profile& profile)
      : names_(names), log_(names.log), profile_(profile) {}

  // The thread's costs by instruction must be there already.
  void fill(ThreadRecord& record, Thread& thread);

  // The instructions that ran in stacks past the context limit.
  [[nodiscard]] std::uint64_t merged_instructions() const { return merged_instructions_; }

 private:
  struct NodeState {
    std::uint64_t inclusive = 0;
    ContextId row = kNoId;
  };
  struct EdgeState {
    std::uint64_t calls = 0;
    std::uint64_t inclusive = 0;
    FunctionId callee = kNoId;
  };

  void reconcile(ThreadRecord& record);
  FunctionId callee_of(shared::NodeId node);
  ContextId row_of(shared::NodeId context);
  ContextId child_row(ContextId parent, FunctionId function);
  [[nodiscard]] bool is_recursive(shared::NodeId node) const;
  void add_call_edges(const ThreadRecord& record);

  LogNames& names_;
  const LogView& log_;
  const Profile& profile_;
  Thread* thread_ = nullptr;
  std::vector<NodeState> nodes_;
  std::vector<EdgeState> edges_;
  std::vector<shared::NodeId> contexts_;  // That have rows, parents first.
  std::vector<shared::NodeId> missing_;
  absl::flat_hash_map<std::uint64_t, ContextId> children_;
  std::uint64_t merged_instructions_ = 0;
};

}  // namespace callscope::count
