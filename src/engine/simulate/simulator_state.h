// A thread's simulated processor, and what translated code tells the simulator about a miss.
#pragma once

#include <array>
#include <cstdint>

#include "engine/runtime/thread.h"
#include "engine/simulate/cache.h"
#include "engine/simulate/memory_use.h"

namespace callscope::engine {

// Callgrind's predictors. A two-bit counter is chosen by a branch's low address bits and the last
// seven outcomes, which the clock holds, doubled, in its low byte. An indirect branch is expected
// to go where the last with its low bits went.
inline constexpr std::uint8_t kSurelyTaken = 3;
constexpr std::size_t first_counter_of(Address branch) {
  return branch % 128 / 2 * kTick + branch % 2;
}
constexpr std::size_t target_slot_of(Address branch) { return branch % 512; }

// In these, `counters + event` is the edge that counts an event. Uncounted code has zero there.
struct ProbedAccess {
  shared::EdgeId counters;
  std::uint32_t offset : 13;  // From the lowest address of its group.
  std::uint32_t bytes : 13;
  std::uint32_t is_last : 1;
  std::uint32_t miss : 5;
};

// An instruction that reaches into another line than those before it.
struct ProbedFetch {
  Address address;
  shared::EdgeId counters;
  std::uint32_t bytes;
  // Lines of code are numbered as they are first translated. The first is zero if it is known to
  // be there, or is the last too.
  std::uint32_t first_line;
  std::uint32_t last_line;
};

// An instruction whose accesses depend on more than its addresses: a `rep`, or one with lanes.
struct VaryingInstruction {
  Address address;
  shared::EdgeId counters;
  std::uint8_t access_count;
  bool compares;
  bool has_32_bit_count;
  std::array<ProbedAccess, 2> accesses;
  Lanes lanes;
};

// Translated code fills in those that the instruction has.
struct VaryingOperands {
  const VaryingInstruction* instruction;
  std::array<Address, 2> addresses;
  std::uint64_t count;
  std::array<std::uint64_t, 4> mask;
  std::array<std::uint64_t, 8> indexes;
  bool stops_early;
};

inline constexpr std::size_t kDataHints = 65536;
inline constexpr std::uint32_t kMostCodeLines = 1U << 24;

// It lies just before its Thread.
struct Simulator {
  Sets instruction_sets;
  Cache<Way*> data_cache;
  Cache<std::uint32_t> last_cache;
  std::byte* tables;  // Those whose size depends on the geometry.
  VaryingOperands operands;
  std::array<Address, 512> last_targets;
  std::array<std::uint8_t, first_counter_of(126) + kTick> counters;
  std::array<Way*, kDataHints> data_hints;
  // Null for a line that is not in the cache. Empty ways hold line 0, which no code has.
  alignas(shared::kPageBytes) std::array<Way*, kMostCodeLines> code_ways;
};

inline Simulator& simulator_of(Thread& thread) {
  return *pointer_to<Simulator>(as_word(&thread) - sizeof(Simulator));
}

// What probes leave to compiled code. Each gets the data that follows its detour and the scratch
// register, and returns the clock.
using Clock = std::uint64_t;
Clock simulate_fetch(Thread& thread, const ProbedFetch& fetch, std::uint64_t, Clock clock);
// For a fetch that has only a last line, which has missed.
Clock simulate_code_miss(Thread& thread, const ProbedFetch& fetch, std::uint64_t first_way,
                         Clock clock);
Clock simulate_accesses(Thread& thread, const ProbedAccess* group, Address lowest, Clock clock);
Clock simulate_lanes(Thread& thread, const void*, std::uint64_t, Clock clock);
Clock simulate_repeat(Thread& thread, const void*, std::uint64_t count_left, Clock clock);
Clock spill_running(Thread& thread, const std::int64_t& uncharged, std::uint64_t, Clock clock);
Clock spill_context(Thread& thread, const void*, std::uint64_t, Clock clock);

}  // namespace callscope::engine
