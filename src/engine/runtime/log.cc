#include "engine/runtime/log.h"

#include <algorithm>

#include "engine/runtime/memory.h"
#include "engine/runtime/session.h"
#include "engine/runtime/text.h"

namespace callscope::engine {
namespace {

shared::Log* the_log;
shared::SlotId the_slot = kNone;
// Private copies, because the collector wipes the shared ones when it has done with them.
shared::LogSizes sizes;
std::array<char, sizeof(shared::Log::command)> the_command;

void describe(shared::Log& log, shared::SlotId parent, const shared::LogSizes& inherited) {
  log.parent = parent;
  log.inherited = inherited;
  log.sizes = sizes;
  log.command = the_command;
  log.is_paused = the_log->is_paused.load();
}

// The collector may read a log while it grows, so a record comes before the size that covers it.
void publish(std::uint32_t& shared_size, std::uint32_t size) {
  __atomic_store_n(&shared_size, size, __ATOMIC_RELEASE);
}

}  // namespace

void start_log(std::string_view command) {
  store_text(the_command, {command});
  the_log = reinterpret_cast<shared::Log*>(reserve_far(sizeof(shared::Log)));
  sizes = {.blocks = 0,
           .edges = shared::kFirstRealEdge,
           .nodes = shared::kFirstRealNode,
           .instructions = 0};
  continue_in_log(claim_slot());
  the_log->is_paused = session().starts_paused.load();
  describe(*the_log, kNone, {});
  set_slot_state(the_slot, shared::SlotState::kLog);
}

shared::SlotId log_slot() { return the_slot; }

bool log_is_paused() { return the_log->is_paused; }
void pause_log(bool paused) { the_log->is_paused = paused; }

shared::SlotId prepare_child_log() {
  const shared::SlotId slot = the_slot == kNone ? kNone : claim_slot();
  if (slot == kNone) return slot;
  static std::byte* const window = reserve_far(kPageBytes);
  map_slot(slot, window, kPageBytes);
  describe(*reinterpret_cast<shared::Log*>(window), the_slot, sizes);
  set_slot_state(slot, shared::SlotState::kLog);
  return slot;
}

void continue_in_log(shared::SlotId slot) {
  the_slot = slot;
  map_slot(slot, the_log, sizeof(shared::Log));
  the_log->pid = static_cast<std::int32_t>(system_call(SYS_getpid));
}

void log_block(BlockId id, shared::Block block, std::span<const std::uint8_t> instruction_lengths) {
  if (sizes.instructions + instruction_lengths.size() > shared::kMaxInstructions) {
    fail("the program ran more different instructions than can be counted");
  }
  block.first_instruction = sizes.instructions;
  block.instruction_count = static_cast<std::uint16_t>(instruction_lengths.size());
  std::ranges::copy(instruction_lengths, &the_log->instruction_lengths[sizes.instructions]);
  the_log->blocks[id] = block;
  publish(the_log->sizes.instructions, sizes.instructions += block.instruction_count);
  publish(the_log->sizes.blocks, sizes.blocks = id + 1);
}

EdgeId log_edge(const shared::Edge& edge) {
  const EdgeId id = sizes.edges;
  if (id == shared::kMaxEdges) fail("the program took more different jumps than can be counted");
  the_log->edges[id] = edge;
  publish(the_log->sizes.edges, ++sizes.edges);
  return id;
}

EdgeId log_events(BlockId block, std::uint16_t index, shared::Event first, int count) {
  const EdgeId start = sizes.edges - first;
  for (int event = first; event < first + count; ++event) {
    log_edge({block, static_cast<BlockId>(event), index, EdgeKind::kEvent});
  }
  return start;
}

void log_fixed_events(BlockId block, std::uint16_t index, shared::FixedEvents events) {
  the_log->fixed_events[the_log->blocks[block].first_instruction + index] = events;
}

void log_node(NodeId id, shared::Node node) {
  the_log->nodes[id] = node;
  publish(the_log->sizes.nodes, sizes.nodes = id + 1);
  if (id % shared::kNodesPerStep == 0) ring_collector();
}

}  // namespace callscope::engine
