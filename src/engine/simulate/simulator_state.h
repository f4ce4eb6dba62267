// A thread's simulated processor, as the code that replays its trace addresses it.
#pragma once

#include <array>
#include <cstdint>

#include "engine/simulate/cache.h"
#include "engine/simulate/trace.h"

namespace callscope::engine {

// Callgrind's predictors. A two-bit counter is chosen by a branch's low address bits and the last
// seven outcomes. An indirect branch is expected to go where the last with its low bits went.
inline constexpr std::uint32_t kHistories = 128;
constexpr std::size_t first_counter_of(Address branch) { return branch % 128 * kHistories; }
constexpr std::size_t target_slot_of(Address branch) { return branch % 512; }

// A counter is stored doubled, with whether it has just missed in the low bit. This gives its next
// value, at twice the stored one plus the outcome.
inline constexpr std::array<std::uint8_t, 16> kNextCounter = [] {
  std::array<std::uint8_t, 16> next{};
  for (int index = 0; index < 16; ++index) {
    const int counter = index / 4;
    const bool taken = index % 2 != 0;
    next[index] =
        2 * std::clamp(counter + (taken ? 1 : -1), 0, 3) + (taken != (counter >= 2) ? 1 : 0);
  }
  return next;
}();

// Nothing depends on the last level's answer, so its lookups wait, and their loads then overlap.
struct LastLevelLookup {
  Address address;
  std::uint64_t* events;
  shared::EdgeId counters;
  std::uint16_t bytes;
  shared::Event miss;
};

// Zeroed memory is its first state, but for the pointers and `next_counter`.
struct Simulator {
  std::array<std::uint8_t, 16> next_counter;
  std::uint64_t now;
  std::uint64_t history;
  std::uint64_t* instructions;  // The current context's counters.
  std::uint64_t* events;
  shared::ThreadCounts* counts;
  Cache::Way* data_ways;
  std::uint32_t* data_hints;
  Cache data_cache;
  Cache last_cache;
  InstructionCache instruction_cache;
  Address trace;
  std::size_t lookup_count;
  std::array<LastLevelLookup, 64> lookups;
  std::array<Address, 512> last_targets;
  std::array<std::uint8_t, 128 * kHistories> counters;
  // The caches' other tables follow this, and then the trace.
  alignas(shared::kPageBytes) std::array<std::uint64_t, InstructionCache::kMostLines> line_uses;
};

// What replaying leaves to compiled code.
void simulate_access(Simulator& simulator, const TracedAccess& access, const std::uint64_t* record);
void simulate_fetch(Simulator& simulator, const TracedFetch& fetch);
void simulate_tail(Simulator& simulator, const TracedTail& tail, const std::uint64_t* record);

}  // namespace callscope::engine
