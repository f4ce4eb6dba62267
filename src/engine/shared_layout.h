// The memory that engines share with the collector: one sparse file, cut into a session part and
// equal slots. A slot holds either the log of an address space or the counters of a thread.
// It outlives the program, so neither SIGKILL nor a smashed heap loses a count.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>

#include "engine/packed_counts.h"
#include "engine/settings.h"

namespace callscope::shared {

using BlockId = std::uint32_t;
using EdgeId = std::uint32_t;
using NodeId = std::uint32_t;
using SlotId = std::uint32_t;

inline constexpr std::uint32_t kNone = UINT32_MAX;
inline constexpr std::size_t kPageBytes = 4096;

inline constexpr std::size_t kSlotBytes = std::size_t{2} << 30;
inline constexpr SlotId kSlotCount = 32768;
inline constexpr std::size_t kFileBytes = kSlotBytes * (kSlotCount + 1);
constexpr std::size_t slot_offset(SlotId slot) { return kSlotBytes * (slot + 1); }

inline constexpr std::uint32_t kMaxBlocks = 1U << 24;
inline constexpr std::uint32_t kMaxEdges = 1U << 24;
inline constexpr std::uint32_t kMaxInstructions = 1U << 27;
inline constexpr std::uint32_t kMaxNodes = 1U << 25;
inline constexpr std::uint32_t kMaxNodesWithEvents = 11'000'000;
// After each this many nodes, the engine rings, and the collector allocates the pages of the next.
inline constexpr std::uint32_t kNodesPerStep = 1U << 16;
// Uncounted code sends its simulated events to the edges below this.
inline constexpr EdgeId kFirstRealEdge = 16;

enum class SlotState : std::uint32_t {
  kFree,
  kClaimed,  // An engine is filling in the header.
  kLog,
  kLogDone,
  kThread,
  kThreadAsking,   // The thread waits for an answer to its Request.
  kThreadWaiting,  // The collector is working on it.
  kThreadDone,
};

enum class CodeKind : std::uint8_t { kNamed, kNameless, kStub };

// One piece of a function, in the addresses of its ELF file.
struct CodeRange {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t entry;
  std::uint32_t function;
  CodeKind kind;
  std::uint8_t triggers;
};

inline constexpr std::size_t kMaxCodeRanges = std::size_t{1} << 23;

struct Session {
  std::atomic<std::uint32_t> doorbell;  // A futex that engines ring after changing a slot's state.
  std::atomic<std::uint32_t> closed;    // The collector no longer answers.
  std::atomic<SlotId> slots_in_use;     // No slot from here on was ever claimed.
  std::atomic<std::uint64_t> next_serial;
  // A robust mutex that the collector holds, so that the kernel marks it if the collector dies.
  pthread_mutex_t collector_alive;
  std::int32_t collector_pid;
  std::int32_t collector_descriptor;  // Reopened through /proc to hand the file across exec.
  std::uint64_t file_inode;
  Settings settings;
  std::atomic<bool> starts_paused;  // For each new program.
  std::uint64_t started_at;         // CLOCK_MONOTONIC, in nanoseconds.
  std::array<char, PATH_MAX> engine_path;
  std::array<std::atomic<SlotState>, kSlotCount> slots;
  std::array<CodeRange, kMaxCodeRanges> code_ranges;  // Sorted within each object.
};

inline constexpr std::uint32_t kGeneratedObject = kNone;

enum class BlockEnding : std::uint8_t { kOther, kConditionalJump, kDirectJump, kIndirectJump };

// Straight-line code with one entry. Only some of the edges between blocks have counters. A block
// with a `parent` was first reached from it over an edge without one, and these edges form a
// forest. The rest follows by addition, because what enters a block also leaves it.
struct Block {
  std::uint64_t address;        // As in the ELF file, or the run-time address of generated code.
  std::uint64_t translated_at;  // Of generated code: CLOCK_MONOTONIC, in nanoseconds.
  std::uint32_t object;
  std::uint32_t function;  // An index into the object's code map, or kNone where that has none.
  std::uint32_t first_instruction;  // An index into Log::instruction_lengths.
  BlockId parent;
  BlockId owner;  // For a private copy of a stub: the block whose last instruction pays for it.
  std::int32_t jump_displacement;  // From the block's end to a direct jump's target.
  EdgeId name_suffix;              // Zero for none.
  std::uint16_t instruction_count;
  BlockEnding ending;
  bool follows_parent;  // The edge from the parent is a fall-through.
};

enum class EdgeKind : std::uint8_t {
  // Counted in ThreadCounts::edges. Either end may be kNone.
  kTransfer,
  kEarlyExit,    // Left `from` before the instruction at `index`.
  kRepeat,       // The extra iterations of the `rep` instruction at `index`. No flow.
  kImpliedJump,  // Where a return to a pushed address led. No flow.
  kEvent,        // The Event `to` at the instruction at `index`. No flow.
  // Never counted: a link of a name's suffix, with the next in `to`. It has the caller's name of
  // the block `from`, or without one the depth of recursion in `index`.
  kNameSuffix,
  // Counted by the nodes that name the edge.
  kCall,
  kImpliedCall,  // Made by the engine, at the instruction at `index`. No flow.
};

struct Edge {
  BlockId from;
  BlockId to;
  std::uint16_t index;
  EdgeKind kind;
  bool falls_through = false;
};

inline constexpr NodeId kRootNode = 0;
inline constexpr NodeId kMergedNode = 1;  // The parent of every node past the context limit.
inline constexpr NodeId kFirstRealNode = 2;

// A call edge taken in one context. A node is itself a context, unless it folds into another.
struct Node {
  NodeId link;  // The context that it folds into, or else its parent.
  EdgeId edge : 29;
  std::uint32_t is_folded : 1;
  std::uint32_t is_call : 1;  // Clear for a jump back into the middle of the calling function.
  std::uint32_t is_recursive : 1;
};

struct LogSizes {
  std::uint32_t blocks;
  std::uint32_t edges;
  std::uint32_t nodes;
  std::uint32_t instructions;
};

// What was translated in one address space. Records are only appended.
struct Log {
  // After a fork, the records below `inherited` are those of the log in `parent`.
  SlotId parent;
  LogSizes inherited;
  LogSizes sizes;
  std::int32_t pid;
  std::atomic<bool> is_paused;  // Nothing is counted or simulated.
  std::array<char, 3000> command;
  alignas(kPageBytes) std::array<Block, kMaxBlocks> blocks;
  std::array<Edge, kMaxEdges> edges;
  std::array<Node, kMaxNodes> nodes;
  std::array<std::uint8_t, kMaxInstructions> instruction_lengths;
  std::array<FixedEvents, kMaxInstructions> fixed_events;
};

enum class RequestKind : std::uint8_t {
  kDescribeFile,
  kDescribeVdso,
  kFailure,
  kDump,
  kZero,
  kFinish,  // The process is about to end, and waits for its files.
};

struct ObjectDescription {
  std::uint32_t object;  // kGeneratedObject for what is not ELF.
  std::uint32_t function_count;
  std::uint32_t first_range;
  std::uint32_t range_count;
  std::uint64_t start_address;  // The ELF address of the mapping's first byte.
};

struct Request {
  RequestKind kind;
  BlockId block;  // The function that triggered a dump, or kNone.
  std::int32_t descriptor;
  std::uint64_t device;
  std::uint64_t inode;
  std::uint64_t file_offset;
  std::uint64_t length;
  ObjectDescription answer;
  std::array<char, 3000> text;  // A path, or the cause of a failure or a dump.
};

// Why a thread should come into the engine.
enum Attention : std::uint32_t {
  kSignalWaiting = 1,
  kCodeChanged = 2,
  kStop = 4,
  kSessionClosed = 8,
  kVariantChanged = 16,
  kHeld = 32,
};

struct NodeCounts {
  std::uint64_t instructions;  // Packed, in a session that simulates.
  std::uint64_t calls;
};

// Most contexts only ever touch the first of their two rows, which has the cache misses.
inline constexpr std::size_t kEventsInRow = 8;
using EventRow = std::array<std::uint64_t, kEventsInRow>;

struct ThreadHeader {
  // Translated code compares its shadow stack with this at calls and loops, so zero interrupts it.
  std::atomic<std::uint64_t> shadow_limit;
  std::atomic<std::uint32_t> attention;
  std::uint32_t last_context;          // Twice the id of the node that was entered last.
  std::atomic<std::uint32_t> settled;  // Every instruction that ran is in the counters.
  std::atomic<std::uint32_t> is_held;  // A futex: the collector is reading the counters.
  std::atomic<std::uint32_t> drains;   // How often it has zeroed them.
  bool is_final;  // Settled for good, whatever the thread does in its process's last moment.
  SlotId log;
  std::int32_t pid;
  std::int32_t parent_pid;
  std::int32_t tid;
  std::uint64_t serial;  // Orders the threads of a session by their start.
  std::uint32_t number;  // The same within its process, from 1.
  std::array<char, 16> name;
  // While the thread is in exec: whether it is, and why the next program will not be counted.
  bool in_exec;
  std::array<char, 500> uncounted_exec;
  Request request;

  void interrupt(Attention reason) {
    attention.fetch_or(reason);
    shadow_limit.store(0);
  }
};

struct ThreadCounts {
  ThreadHeader header;
  alignas(kPageBytes) std::array<std::uint64_t, kMaxEdges> edges;
  std::array<NodeCounts, kMaxNodes> nodes;
  // Mapped only where there are events.
  std::array<std::array<EventRow, kMaxNodesWithEvents>, kEventCount / kEventsInRow> node_events;

  std::uint64_t& event(NodeId node, std::size_t which) {
    return node_events[which / kEventsInRow][node][which % kEventsInRow];
  }
};

static_assert(sizeof(ThreadHeader) <= kPageBytes);
static_assert(sizeof(Session) <= kSlotBytes && sizeof(Log) <= kSlotBytes &&
              sizeof(ThreadCounts) <= kSlotBytes);

}  // namespace callscope::shared
