#include "count/instruction_rows.h"

#include <algorithm>

#include "support/huge_pages.h"

namespace callscope::count {

using shared::BlockEnding;
using shared::EdgeKind;
using shared::kNone;

void InstructionRows::fill(EdgeCounts edges, Thread& thread) {
  thread_ = &thread;
  thread.self.costs.resize(columns_.size());
  const std::vector<BlockFlow> flows = solver_.solve(edges);
  reserve_for(flows);
  const std::vector<EarlyExit> early_exits = add_counted_edges(edges);
  auto next_exit = early_exits.begin();
  for (const BlockFlow& flow : flows) {
    const auto first_exit = next_exit;
    while (next_exit != early_exits.end() && next_exit->block == flow.block) ++next_exit;
    add_block(flow, {first_exit, next_exit});
  }
  for (const LocationId location : thread.self.location) row_of_location_[location] = kNoId;
  jump_rows_.clear();
}

void InstructionRows::reserve_for(std::span<const BlockFlow> flows) {
  std::size_t instructions = 0;
  for (const BlockFlow& flow : flows) {
    if (flow.entered > 0) instructions += log_.block(flow.block).instruction_count;
  }
  names_.names.expect_locations(instructions);
  reserve_in_huge_pages(thread_->self.location, instructions);
  for (auto& column : thread_->self.costs) reserve_in_huge_pages(column, instructions);
}

// Returns the early exits, in the order of their instructions.
std::vector<InstructionRows::EarlyExit> InstructionRows::add_counted_edges(EdgeCounts edges) {
  std::vector<EarlyExit> early_exits;
  for (const auto& [id, unsigned_count] : edges) {
    const shared::Edge& edge = log_.edge(id);
    const auto count = static_cast<std::int64_t>(unsigned_count);
    if (edge.kind == EdgeKind::kEarlyExit) {
      early_exits.push_back({edge.from, edge.index, count});
    } else if (edge.kind == EdgeKind::kRepeat) {
      add_cost(names_.location_of(edge.from, edge.index), count);
    } else if (edge.kind == EdgeKind::kEvent) {
      add_event(add_cost(names_.location_of(edge.from, edge.index), 0), edge.to, count);
    } else if (edge.kind == EdgeKind::kImpliedJump) {
      add_jump(names_.location_of(edge.from, LogNames::kLast), names_.location_of(edge.to, 0),
               count, 0, false);
    } else {
      add_indirect_jump(edge.from, edge.to, count);
    }
  }
  std::ranges::sort(early_exits, {},
                    [](const EarlyExit& exit) { return std::pair(exit.block, exit.index); });
  return early_exits;
}

void InstructionRows::add_block(const BlockFlow& flow, std::span<const EarlyExit> early_exits) {
  const shared::Block& block = log_.block(flow.block);
  add_indirect_jump(block.parent, flow.block, flow.from_parent);
  if (flow.entered <= 0 || block.instruction_count == 0) return;
  const FunctionId function = names_.function_of(flow.block);
  const bool is_stub = block.owner != kNone;
  LocationId location = is_stub ? names_.location_of(flow.block, 0) : kNoId;
  std::int64_t count = flow.entered;
  std::uint64_t address = block.address;
  std::uint16_t index = 0;
  for (const std::uint8_t length : log_.instruction_lengths(flow.block)) {
    for (; !early_exits.empty() && early_exits.front().index == index;
         early_exits = early_exits.subspan(1)) {
      count -= early_exits.front().count;
    }
    if (count <= 0) return;
    if (!is_stub) location = names_.names.location(function, address);
    const std::uint32_t row = add_cost(location, count);
    if (columns_.size() > 1) add_fixed_events(row, log_.fixed_events(flow.block)[index], count);
    address += length;
    ++index;
  }
  if (!is_stub) add_direct_jump(flow, location, address);
}

void InstructionRows::add_direct_jump(const BlockFlow& flow, LocationId source,
                                      std::uint64_t block_end) {
  const shared::Block& block = log_.block(flow.block);
  const bool conditional = block.ending == BlockEnding::kConditionalJump;
  if (!conditional && block.ending != BlockEnding::kDirectJump) return;
  const std::uint64_t target = block_end + block.jump_displacement;
  if (!names_.names.is_in_function(block, target)) return;  // A tail call.
  add_jump(source, names_.names.location(names_.function_of(flow.block), target),
           flow.finished - flow.fell_through, flow.fell_through, conditional);
}

void InstructionRows::add_indirect_jump(shared::BlockId from, shared::BlockId to,
                                        std::int64_t count) {
  if (from == kNone || to == kNone || count <= 0 ||
      log_.block(from).ending != BlockEnding::kIndirectJump || log_.block(to).owner != kNone) {
    return;
  }
  add_jump(names_.location_of(from, LogNames::kLast), names_.location_of(to, 0), count, 0, false);
}

void InstructionRows::add_event(std::uint32_t row, std::uint32_t event, std::int64_t count) {
  const std::uint32_t column = columns_.column_of(event);
  if (column != kNoId) thread_->self.costs[column][row] += count;
}

void InstructionRows::add_fixed_events(std::uint32_t row, shared::FixedEvents events,
                                       std::int64_t runs) {
  add_event(row, shared::kRead, runs * events.reads);
  add_event(row, shared::kWrite, runs * events.writes);
  add_event(row, shared::kConditionalBranch, runs * events.is_conditional);
  add_event(row, shared::kIndirectBranch, runs * events.is_indirect);
}

std::uint32_t InstructionRows::add_cost(LocationId location, std::int64_t instructions) {
  if (location >= row_of_location_.size()) row_of_location_.resize(2 * (location + 1), kNoId);
  std::uint32_t& row = row_of_location_[location];
  LocationCosts& self = thread_->self;
  if (row == kNoId) {
    row = self.location.size();
    self.location.push_back(location);
    for (std::vector<std::uint64_t>& column : self.costs) column.push_back(0);
  }
  self.costs[0][row] += instructions;
  return row;
}

void InstructionRows::add_jump(LocationId source, LocationId target, std::int64_t taken,
                               std::int64_t not_taken, bool conditional) {
  JumpEdges& jumps = thread_->jumps;
  const std::uint32_t row = jump_rows_.find_or_add(source, target);
  if (row == jumps.source.size()) {
    jumps.source.push_back(source);
    jumps.target.push_back(target);
    jumps.taken.push_back(0);
    jumps.not_taken.push_back(0);
    jumps.conditional.push_back(conditional ? 1 : 0);
  }
  jumps.taken[row] += std::max<std::int64_t>(taken, 0);
  jumps.not_taken[row] += std::max<std::int64_t>(not_taken, 0);
}

}  // namespace callscope::count
