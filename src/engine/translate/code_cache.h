// Translated code and what the engine must remember about it.
//
// Code is only appended, never moved or reused, so a thread may finish whatever it is running
// while another translates or discards. To discard a run is to close every way into it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <new>
#include <vector>

#include "engine/runtime/log.h"
#include "engine/runtime/memory.h"
#include "engine/stacks/context_tree.h"
#include "engine/stacks/shadow_stack.h"
#include "engine/translate/assembler.h"
#include "engine/translate/code_regions.h"
#include "engine/translate/indirect_site.h"

namespace callscope::engine {

using ExitId = std::uint32_t;

// What a block knows about the path that first reached it.
struct Traits {
  BlockId owner = kNone;  // In a private copy of a stub: the block that called or jumped to it.
  bool was_called : 1 = false;  // The owner called the stub, so a frame awaits the real callee.
  bool has_pushed : 1 = false;  // Only a PLT's path to the lazy-binding resolver pushes.
  bool loaded_stack_pointer : 1 = false;
  bool in_retpoline : 1 = false;
  std::uint8_t stub_hops = 0;
};

struct Block {
  Address address;
  HostCode code;
  HostCode call_entry;  // Null until something calls it.
  // The true running count on entry, less the one that is stored. Edges without a counter need no
  // addition either, because the difference is known here.
  std::int64_t uncharged;
  // What it adds to the running count: its instructions, or under simulation its packed events.
  std::int64_t weight;
  Variant variant;
  RunId run;
  FunctionKey function;
  EdgeId entry_edge;  // Counts entries from the engine. Zero until there is one.
  Traits traits;      // As they are at the block's end.
  std::uint16_t instruction_count;
  std::uint16_t last_instruction_offset;
  std::uint16_t length;
  RegisterSet parked;  // On entry.
  BlockId next_in_bucket = 0;
  std::uint32_t first_fixed_events : 30 = 0;  // In CodeCache::fixed_events.
  bool skips_first_line : 1 = false;          // Its parent has just fetched it. Other edges must.
  bool ends_in_simulated_branch : 1 = false;
};

enum class ExitKind : std::uint8_t {
  kBranch,  // A direct jump or a fall-through that is not linked yet.
  kCall,
  kIndirectJump,  // The target is not in the site's table.
  kIndirectCall,
  kOffStack,   // An indirect jump with the stack pointer above the innermost frame.
  kBadReturn,  // A return that does not match the innermost frame.
  kReturn,     // A matching return to code that has no translation.
  kPoll,       // At the block's entry, the thread is wanted or its shadow stack is full.
  kSystemCall,
  kCpuid,
  kClientRequest,
  kEngineCall,  // A call that may begin or end a region.
  kEngineTailCall,
  kBadCode,
  kStale,  // The block's bytes have changed.
  kStaleCall,
  kFault,
};

// A way from translated code into the engine.
struct Exit {
  ExitKind kind;
  bool falls_through = false;
  bool is_disguised = false;      // A jump to a popped address, or a return to a pushed one.
  bool goes_through_rax = false;  // So the scratch register holds both the target and rax.
  CallStyle style = CallStyle::kPlain;
  RegisterSet parked = kAllParked;
  BlockId block = kNone;
  Address target = 0;        // For a return, its operand. For an indirect call, its return address.
  HostCode patch = nullptr;  // The displacement that leads here, or an indirect branch's lookup.
  HostCode stub = nullptr;
  union {
    HostCode linked = nullptr;  // Where a direct branch leads, once it is linked.
    HostCode continuation;
  };
  union {
    CallSite* call = nullptr;
    IndirectSite* indirect;
    EdgeId edge;
  };
};

inline constexpr ExitId kFaultExit = 0;
inline constexpr ExitId kReturnExit = 1;

enum class FaultKind : std::uint8_t {
  kPlain,
  kRepeat,
  kShortRepeat,
  kFlagsInSlot,
  kSelfCheck,
  kBindingCheck
};

// From here to the next point, translated code is a plain copy of the program's.
struct FaultPoint {
  std::uint32_t code_offset = 0;
  BlockId block;
  std::uint16_t index;
  std::uint16_t offset_in_block;
  RegisterSet parked;
  Register borrowed;
  FaultKind kind;
};

// Blocks that were translated together, and are discarded together.
struct Run {
  CodeArea* area;
  Address start;
  Address end;
  BlockId first_block;
  BlockId end_block;
  CallSite* calls;
  std::uint32_t first_link;
  std::uint32_t first_check;  // Into the bytes that suspend a checked run.
  std::uint32_t end_check;
  bool is_stable;
  bool is_suspended;
  bool is_discarded;
};

class CodeCache {
 public:
  static constexpr std::size_t kCodeBytes = std::size_t{640} << 20;
  static constexpr std::size_t kStubBytes = std::size_t{192} << 20;
  static constexpr std::size_t kSideBytes = std::size_t{32} << 20;  // Of those.
  static constexpr std::size_t kDataBytes = std::size_t{192} << 20;
  static constexpr std::size_t kBytes = kCodeBytes + kStubBytes + kDataBytes;
  static constexpr std::size_t kDetourBytes = std::size_t{512} << 20;  // Only under simulation.
  static constexpr std::size_t kMaxRunBytes = 4608;

  static std::size_t bytes() { return kBytes + (settings().simulates() ? kDetourBytes : 0); }

  // `first_thread` and its simulator lie just after the cache.
  CodeCache(std::byte* memory, Thread& first_thread);

  // While there is one thread, its state is addressed directly. That is faster than through `gs`,
  // where some processors take eight cycles to read back what was just stored.
  [[nodiscard]] Thread* only_thread() const { return only_thread_; }
  void share_between_threads();
  // Comes before each translation.
  void check_room() const;

  // Near the code, but on other pages, because a write near running code flushes the pipeline.
  template <typename T>
  T* allocate(std::size_t count = 1) {
    return new (allocate_bytes(count * sizeof(T))) T[count]{};
  }
  CallSite* add_call_site(BlockId block, Address return_address, const std::uint8_t* continuation);

  [[nodiscard]] BlockId find_block(Address address) const;
  void register_block(BlockId id);
  void register_run(RunId id);
  // The counter of something that happens at one instruction of a block.
  EdgeId edge_at(BlockId block, std::uint16_t index, EdgeKind kind);

  // Of the block's instructions before `index`.
  [[nodiscard]] std::int64_t weight_before(BlockId block, std::uint16_t index) const;

  // Whether discarding `to` could leave `from` in use, so that a link between them must be undone.
  [[nodiscard]] bool outlives(BlockId from, BlockId to) const;
  void remember_link(ExitId exit, Address target, BlockId to);

  void discard_run(RunId id);
  void discard_area(CodeArea& area);
  void discard_checked_code(Address start, Address end);
  // While suspended, checked code fails its check. A JIT that keeps flipping its pages between
  // writable and executable thus keeps its translations.
  void suspend_checked_code(Address start, Address end, bool suspended);

  [[nodiscard]] bool holds(const std::uint8_t* address) const {
    return address >= code.start() && address < code.here();
  }
  // Of the code that is emitted next.
  void mark(FaultPoint point) {
    point.code_offset = code.here() - code.start();
    fault_points.add(point);
  }
  [[nodiscard]] const FaultPoint& fault_point_for(const std::uint8_t* address) const;

  Variant variant{};  // That blocks are found and translated in.
  Assembler code;
  Assembler stubs;
  Assembler side_paths;  // Code that has stubs of its own, and cannot fault.
  Assembler detours;     // Into the simulator.
  StableArray<Block> blocks{shared::kMaxBlocks, "blocks of code"};
  StableArray<Exit> exits{2 * shared::kMaxBlocks, "exits from code"};
  StableArray<Run> runs{shared::kMaxBlocks, "blocks of code"};
  StableArray<FaultPoint> fault_points{4 * shared::kMaxBlocks, "instructions"};
  std::vector<HostCode> check_bytes;
  std::vector<shared::FixedEvents> fixed_events;
  HostCode enter_engine = nullptr;
  HostCode context_miss = nullptr;
  HostCode count_call = nullptr;  // Null until it is needed.
  HostCode return_to_engine = nullptr;

 private:
  struct Link {
    ExitId exit;
    std::uint32_t next;
    Address target;
  };

  void* allocate_bytes(std::size_t count);
  [[nodiscard]] BlockId* link_to(Address address, Variant wanted) const;
  template <typename Visit>
  void for_checked_runs(Address start, Address end, const Visit& visit);

  Thread* only_thread_;
  std::byte* data_;
  std::byte* data_end_;
  BlockId* buckets_;  // These and `next_in_bucket` hold an id plus one.
  absl::flat_hash_map<std::uint64_t, EdgeId> edges_at_instructions_;
  std::multimap<Address, RunId> checked_runs_;
  std::vector<Link> links_;
};

extern CodeCache* the_code_cache;
inline CodeCache& code_cache() { return *the_code_cache; }

}  // namespace callscope::engine
