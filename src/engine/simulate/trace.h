// Under simulation, translated code only notes where it has been. Each block appends a record to
// its thread's trace, which is replayed in batches, with all registers free and no flags to save.
// The running register then points into the trace, and so counts bytes.
//
// A record is a header, a word for each access whose address varies, and the words of the block's
// tail. The header's low half is the offset of the code that replays the record. Its high half
// says whether the branch was taken or, for a change of context, holds the new one, doubled.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/runtime/system_call.h"
#include "engine/shared_layout.h"
#include "engine/simulate/memory_use.h"

namespace callscope::engine {

inline constexpr int kHighHalf = 4;

// In these, `counters + event` is the edge that counts an event at the instruction `index`.
struct TracedAccess {
  std::int64_t displacement;  // To add to its word.
  shared::EdgeId counters;
  std::uint16_t word;  // In the record. Zero where the displacement is the whole address.
  std::uint16_t bytes;
  std::uint8_t index;
  shared::Event miss;
};

// An instruction that reaches into another line than those before it.
struct TracedFetch {
  Address address;
  shared::EdgeId counters;
  std::uint32_t first_line;  // Lines of code are numbered from 1, as they are first translated.
  std::uint32_t last_line;
  std::uint8_t bytes;
  std::uint8_t index;
};

// A last instruction whose accesses depend on more than its addresses. After a word for each
// address, a `rep` has rcx before and after and its first address afterwards. One with lanes has
// its mask and its indexes.
struct TracedTail {
  static constexpr int kMaskWords = 4;
  static constexpr int kIndexWords = 8;

  Address address;
  shared::EdgeId counters;
  std::uint16_t first_word;
  std::uint8_t access_count;
  bool repeats;
  bool compares;
  bool has_32_bit_count;
  std::array<TracedAccess, 2> accesses;
  Lanes lanes;
};

enum class TracedBranch : std::uint8_t { kAbsent, kConditional, kIndirect };

struct TracedBlock {
  std::span<const TracedAccess> accesses;
  std::span<const TracedFetch> fetches;
  const TracedTail* tail;
  Address branch_address;
  shared::EdgeId branch_counters;
  std::uint16_t instructions;
  std::uint16_t words;  // The last is an indirect branch's target.
  TracedBranch branch;
};

}  // namespace callscope::engine
