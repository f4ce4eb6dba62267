// Tells the collector what each block, edge and node of this address space stands for.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/shared_layout.h"

namespace callscope::engine {

using shared::BlockId;
using shared::EdgeId;
using shared::EdgeKind;
using shared::kNone;
using shared::NodeId;

void start_log(std::string_view command);
shared::SlotId log_slot();
bool log_is_paused();
void pause_log(bool paused);

// The parent of a fork registers the child's log, so that the collector keeps the records that
// the child inherits however soon the parent ends. The child then continues in it.
shared::SlotId prepare_child_log();
void continue_in_log(shared::SlotId slot);

// These need the engine's lock, except log_node, which needs that of the context tree.
void log_block(BlockId id, shared::Block block, std::span<const std::uint8_t> instruction_lengths);
EdgeId log_edge(const shared::Edge& edge);
// Adds counters for `count` events from `first` on. That of an event is the result plus the event.
EdgeId log_events(BlockId block, std::uint16_t index, shared::Event first, int count);
// Only for the block that was logged last.
void log_fixed_events(BlockId block, std::uint16_t index, shared::FixedEvents events);
void log_node(NodeId id, shared::Node node);

}  // namespace callscope::engine
