// Turns the flow through a thread's blocks into its costs by instruction and its jump counts.
#pragma once

#include <span>
#include <vector>

#include "count/block_flow.h"
#include "count/code_names.h"
#include "count/event_columns.h"
#include "count/rows_by_location.h"

namespace callscope::count {

class InstructionRows {
 public:
  InstructionRows(LogNames& names, const EventColumns& columns)
      : names_(names), columns_(columns), log_(names.log), solver_(log_) {}

  // These two come in order for each thread.
  void take_calls(const ThreadRecord& record) { solver_.add_calls(record); }
  void fill(EdgeCounts edges, Thread& thread);

 private:
  struct EarlyExit {
    shared::BlockId block;
    std::uint16_t index;
    std::int64_t count;
  };

  void reserve_for(std::span<const BlockFlow> flows);
  std::vector<EarlyExit> add_counted_edges(EdgeCounts edges);
  void add_block(const BlockFlow& flow, std::span<const EarlyExit> early_exits);
  void add_direct_jump(const BlockFlow& flow, LocationId source, std::uint64_t block_end);
  void add_indirect_jump(shared::BlockId from, shared::BlockId to, std::int64_t count);
  // Returns the location's row.
  std::uint32_t add_cost(LocationId location, std::int64_t instructions);
  void add_event(std::uint32_t row, std::uint32_t event, std::int64_t count);
  void add_fixed_events(std::uint32_t row, shared::FixedEvents events, std::int64_t runs);
  void add_jump(LocationId source, LocationId target, std::int64_t taken, std::int64_t not_taken,
                bool conditional);

  LogNames& names_;
  const EventColumns& columns_;
  const LogView& log_;
  FlowSolver solver_;
  Thread* thread_ = nullptr;
  std::vector<std::uint32_t> row_of_location_;
  RowsByLocation jump_rows_;
};

}  // namespace callscope::count
