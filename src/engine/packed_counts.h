// Under simulation, the running count and a context's count each hold five events in one word, so
// that one addition counts them all. The top field is the "load": instructions, plus other events,
// weighted by how much narrower their fields are. No field can thus overflow before the load does,
// and the word is spilled into full counters once its sign is set.
#pragma once

#include <array>
#include <cstdint>

#include "engine/settings.h"

namespace callscope::shared {

// What an instruction counts each time that it runs.
struct FixedEvents {
  std::uint16_t reads : 7;
  std::uint16_t writes : 7;
  std::uint16_t is_conditional : 1;
  std::uint16_t is_indirect : 1;
};

struct PackedField {
  Event event;
  int shift;
  int bits;
  int load;
};

inline constexpr int kLoadShift = 50;
inline constexpr std::array<PackedField, 4> kPackedFields{{
    {kRead, 36, 14, 1},
    {kWrite, 22, 14, 1},
    {kConditionalBranch, 11, 11, 8},
    {kConditionalMiss, 0, 11, 0},  // Probes add these one by one. Each is also a branch.
}};

constexpr std::int64_t packed_load(std::int64_t load) { return load << kLoadShift; }

constexpr std::int64_t pack(FixedEvents events) {
  const std::array<std::int64_t, 3> counts{events.reads, events.writes, events.is_conditional};
  std::int64_t packed = packed_load(1);
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const PackedField& field = kPackedFields[index];
    packed += (counts[index] << field.shift) + packed_load(counts[index] * field.load);
  }
  return packed;
}

// Calls `add(event, count)` for each of the five.
template <typename Add>
[[gnu::always_inline]] constexpr void unpack(std::uint64_t packed, Add add) {
  std::uint64_t instructions = packed >> kLoadShift;
#pragma GCC unroll 4
  for (const PackedField& field : kPackedFields) {
    const std::uint64_t count = (packed >> field.shift) % (1U << field.bits);
    add(field.event, count);
    instructions -= count * field.load;
  }
  add(kInstruction, instructions);
}

}  // namespace callscope::shared
