// Everything that the engine keeps for one thread of the program, in one reservation.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "engine/kernel/signal_state.h"
#include "engine/regions/variant.h"
#include "engine/runtime/offsets.h"
#include "engine/runtime/registers.h"
#include "engine/runtime/system_call.h"
#include "engine/shared_layout.h"
#include "engine/stacks/shadow_stack.h"

namespace callscope::engine {

struct Thread;

// The part that assembly and translated code address.
struct MachineState {
  std::array<std::uint64_t, 16> registers;
  std::array<std::array<std::uint64_t, 2>, 16> vectors;
  std::uint64_t flags;
  const std::uint8_t* resume;
  std::byte* engine_stack;
  Thread* thread;
  std::array<std::uint64_t, 3> parked;  // The program's r9, r10 and r11.
  Frame* shadow_top;                    // While r10 is the program's.
  std::int64_t running;                 // While r11 is the program's.
  std::uint64_t borrowed;               // A register that a few instructions need.
  std::uint32_t borrowed_flags;         // As `lahf` and `seto al` leave them.
  std::uint32_t exit;
  Address program_gs;
  std::uint64_t second_borrowed;
  std::uint64_t clock;
  std::uint32_t heat;  // See code_guards.h.
};

// A packed running count starts here. Its sign is then set before it is too large to add to a
// context's, and not by what a block has left uncharged.
inline constexpr std::int64_t kIdlePackedRunning = shared::packed_load(4096);
inline constexpr std::int64_t kMostPackedUncharged = shared::packed_load(2048);
inline std::int64_t idle_running() { return settings().simulates() ? kIdlePackedRunning : 0; }

// Maps a context and a call edge to the callee's context. Ids are doubled, because an index can
// be scaled by 8 but not by 16.
struct ContextCacheEntry {
  std::uint64_t key;
  std::uint32_t doubled_node;
  std::uint32_t doubled_context;
};
// A larger cache misses less, but crowds the program out of the processor's. A key's entry is the
// one that its low bits choose, or that one's neighbour.
inline constexpr std::size_t kContextCacheEntries = 8192;

// Threads that have one process id, or a child that borrows the address space until it calls exec.
struct ThreadGroup {
  std::int32_t pid = 0;
  bool owns_address_space = true;
  bool is_traced = false;
  SignalActions actions{};
  std::atomic<std::uint32_t> stopping = 0;  // A futex: one thread wants the others to stand still.
  std::uint32_t live_threads = 0;
  std::uint32_t started_threads = 0;
};

struct ThreadStart {
  SignalSet mask;
  bool has_own_stack;
  bool resets_handlers;
};

struct RegionState {
  bool is_toggled;         // By an odd number of client requests.
  bool was_ever_switched;  // By anything but a trigger.
  bool has_stale_frames;   // They may return into code of another variant.
  shared::NodeId context;  // When the variant was last chosen.
};

struct ExecCall;

struct Thread {
  alignas(shared::kPageBytes) std::array<std::byte, std::size_t{256} << 10> engine_stack;
  std::array<std::byte, std::size_t{64} << 10> signal_stack;
  alignas(64) std::array<std::byte, 4096> extended_state;  // As `xsave` writes it.

  Address pc;  // The program's next instruction, whenever its counts are settled.
  Address program_fs;
  shared::SlotId slot;
  ThreadGroup* group;
  ShadowStack shadow;
  SignalState signals;
  ThreadStart start;
  Variant variant;  // Of the code that it runs, but for the name's suffix.
  RegionState regions;
  std::uint64_t random_words;
  ExecCall* exec_call;  // Owned. A vfork child leaves it for its parent to free.
  Thread* next;         // In the list of all threads, idle ones too.
  std::atomic<bool> in_use;

  alignas(shared::kPageBytes) std::array<ContextCacheEntry, kContextCacheEntries> context_cache;
  alignas(shared::kPageBytes) MachineState state;
  alignas(shared::kPageBytes) shared::ThreadCounts counts;

  std::uint64_t& operator[](Register name) { return state.registers[name]; }

  // Between how translated code holds the registers and how the program does.
  void unpark(RegisterSet parked);
  void park(RegisterSet parked);

  [[nodiscard]] shared::NodeId context() const { return state.shadow_top->doubled_context / 2; }
  // Charges the running count and `more`, in the unit of a block's weight, and starts it anew.
  void charge(std::int64_t more);
  void add_instructions(std::int64_t count);
  // Lets translated code run on, unless the thread is wanted again already.
  void arm_shadow_limit();
};

inline constexpr std::ptrdiff_t kGsOffset = offsetof(Thread, counts);

#define CALLSCOPE_CHECK_OFFSET(member, value) \
  static_assert(static_cast<std::ptrdiff_t>(offsetof(Thread, member)) - kGsOffset == (value))
CALLSCOPE_CHECK_OFFSET(state.registers, CALLSCOPE_REGISTERS);
CALLSCOPE_CHECK_OFFSET(state.vectors, CALLSCOPE_VECTORS);
CALLSCOPE_CHECK_OFFSET(state.flags, CALLSCOPE_FLAGS);
CALLSCOPE_CHECK_OFFSET(state.resume, CALLSCOPE_RESUME);
CALLSCOPE_CHECK_OFFSET(state.engine_stack, CALLSCOPE_ENGINE_STACK);
CALLSCOPE_CHECK_OFFSET(state.thread, CALLSCOPE_THREAD);
CALLSCOPE_CHECK_OFFSET(counts.header.attention, CALLSCOPE_ATTENTION);
#undef CALLSCOPE_CHECK_OFFSET

// The last tables of a thread take up address space only where they are used.
std::size_t thread_bytes();

// Null until the first thread is set up.
Thread* current_thread();
void point_gs_at(Thread& thread);
void become_current_thread(Thread& thread);
// Only the thread itself can ask for its name.
void note_thread_name(Thread& thread);

// Threads are reused, never freed. These need the engine's lock. The first needs room for its
// simulator too.
Thread& adopt_first_thread(std::byte* memory, ThreadGroup& group);
Thread& acquire_thread(ThreadGroup& group);
Thread* first_thread();

void interrupt_all_threads(shared::Attention reason);

// Replaces the thread's counters with those of `slot`, or with private ones for kNone.
void map_counters(Thread& thread, shared::SlotId slot);
// Gives the thread fresh counters in `slot`, which belong to the log in `log`.
void attach_counters(Thread& thread, shared::SlotId slot, shared::SlotId log);
// Hands the counters to the collector. Whatever the thread counts afterwards is discarded.
void detach_counters(Thread& thread);

}  // namespace callscope::engine
