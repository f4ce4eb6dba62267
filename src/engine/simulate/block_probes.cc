#include "engine/simulate/block_probes.h"

#include <algorithm>

namespace callscope::engine {
namespace {

using Kind = MemoryUse::Kind;

// Past this, a displacement might not fit once it is moved.
constexpr std::int64_t kLargestMovedDisplacement = 1 << 30;

bool has_same_registers(const Memory& one, const Memory& other) {
  return one.base == other.base && one.index == other.index &&
         one.scale_shift == other.scale_shift && one.segment_prefix == other.segment_prefix &&
         !one.has_32_bit_address && !other.has_32_bit_address;
}

bool is_conditional(const Instruction& instruction) {
  return instruction.flow == Flow::kConditionalJump || instruction.flow == Flow::kCountedJump;
}

shared::Event miss_of(const MemoryAccess& access) {
  return access.is_write ? shared::kWriteMiss : shared::kReadMiss;
}

// No access reaches over more than two lines.
std::uint16_t simulated_bytes(const MemoryAccess& access) {
  return std::min<std::uint16_t>(access.bytes, settings().data_cache.line_bytes);
}

}  // namespace

BlockProbes::BlockProbes(BlockId block, BlockId parent,
                         std::span<const PlannedInstruction> instructions, const Place& place,
                         Sequence& sequence)
    : id_(block),
      block_(code_cache().blocks[block]),
      instructions_(instructions),
      sequence_(sequence) {
  if (!block_.variant.simulates()) return;
  block_.skips_first_line = settings().simulates_caches &&
                            ends_in_line_of(parent, instructions.front().address) &&
                            ends_in_line_of(parent, instructions.front().end() - 1);
  block_.ends_in_simulated_branch =
      settings().simulates_branches && is_conditional(instructions.back());
  accesses.clear();
  groups.clear();
  steps.resize(instructions.size());
  find_dead_flags(place);
  fetch_position_ = position_within(0, instructions.size() - 1);
  plan();
}

void BlockProbes::find_dead_flags(const Place& place) {
  const Instruction& last = instructions_.back();
  const bool dead_after =
      last.flow == Flow::kConditionalJump
          ? place.flags_are_dead_at(last.target) && place.flags_are_dead_at(last.end())
          : place.flags_are_dead_at(last.ends_block() ? last.address : last.end());
  StatusFlags live = dead_after ? 0 : kAllStatusFlags;
  for (std::size_t index = steps.size(); index-- > 0;) {
    const Instruction& instruction = instructions_[index];
    if (!instruction.ends_block()) live &= ~instruction.flags_overwritten;
    live |= instruction.flags_read;
    steps[index].flags_dead = live == 0;
  }
}

std::uint16_t BlockProbes::position_within(std::uint16_t first, std::uint16_t last) const {
  for (std::uint16_t position = first; position <= last; ++position) {
    if (steps[position].flags_dead) return position;
  }
  return first;
}

void BlockProbes::plan() {
  static MemoryUse use;
  std::array<std::uint16_t, kNoRegister + 1> known_from{};
  std::uint16_t barrier = 0;
  std::int64_t stack_offset = 0;
  block_.weight = 0;
  block_.first_fixed_events = code_cache().fixed_events.size();
  for (std::uint16_t index = 0; index < block_.instruction_count; ++index) {
    const Instruction& instruction = instructions_[index];
    find_memory_use(instruction, use);
    steps[index].stack_offset = stack_offset;
    steps[index].kind = use.kind;
    shared::FixedEvents fixed{};
    if (use.kind >= Kind::kRepeat) {
      barrier = index + 1;
    } else if (settings().simulates_caches) {
      for (const MemoryAccess& access : use.accesses()) {
        const Memory& address = access.address;
        const bool stays =
            address.segment_prefix != 0 ||
            (address.base == kRsp && std::abs(address.displacement) > kLargestMovedDisplacement);
        add_access(access, index,
                   stays
                       ? index
                       : std::max({barrier, known_from[address.base], known_from[address.index]}));
        access.is_write ? ++fixed.writes : ++fixed.reads;
      }
    }
    stack_offset += use.stack_change;
    for (RegisterSet left = use.overwritten; left != 0; left &= left - 1) {
      known_from[std::countr_zero(left)] = index + 1;
    }
    if (settings().simulates_branches) {
      fixed.is_conditional = is_conditional(instruction) || use.kind == Kind::kAtomic ? 1 : 0;
      fixed.is_indirect =
          instruction.flow == Flow::kIndirectJump || instruction.flow == Flow::kIndirectCall ? 1
                                                                                             : 0;
    }
    if (!block_.variant.counts()) continue;
    log_fixed_events(id_, index, fixed);
    code_cache().fixed_events.push_back(fixed);
    block_.weight += shared::pack(fixed);
  }
}

void BlockProbes::add_access(MemoryAccess access, std::uint16_t index, std::uint16_t earliest) {
  const shared::CacheGeometry& cache = settings().data_cache;
  access.bytes = simulated_bytes(access);
  if (access.address.base == kRsp) access.address.displacement += steps[index].stack_offset;
  const std::int64_t low = access.address.displacement;
  const std::int64_t high = low + access.bytes;
  if (!groups.empty()) {
    Group& last = groups.back();
    const Group joined{last.end + 1, std::min(last.low, low), std::max(last.high, high),
                       last.position};
    if (earliest <= last.position && cache.sets() > 1 &&
        has_same_registers(access.address, accesses.back().memory.address) &&
        joined.high - joined.low <= cache.line_bytes &&
        fits_32_bits(joined.high) == fits_32_bits(joined.low)) {
      last = joined;
      return accesses.push_back({access, index});
    }
    earliest = std::max(earliest, last.position);
  }
  accesses.push_back({access, index});
  groups.push_back({accesses.size(), low, high, position_within(earliest, index)});
}

void BlockProbes::before_instruction(std::uint16_t index) {
  if (!block_.variant.simulates()) return;
  const auto has_group = [&] {
    return next_group_ < groups.size() && groups[next_group_].position == index;
  };
  const bool has_fetches = index == fetch_position_ && settings().simulates_caches;
  const Kind kind = steps[index].kind;
  if (!has_fetches && !has_group() && kind == Kind::kPlain) return;
  sequence_.repark(kAllParked);
  Sequence probes(kAllParked, steps[index].flags_dead);
  for (bool has_ticked = has_fetches && probe_fetches(probes); has_group(); has_ticked = false) {
    probe_next_group(probes, !has_ticked);
  }
  if (kind == Kind::kAtomic && settings().simulates_branches) {
    probe_branch(probes, id_, index, instructions_[index].address, false);
  } else if (kind == Kind::kRepeat || (kind == Kind::kLanes && settings().simulates_caches)) {
    probe_varying(probes, index);
  }
  probes.finish();
}

// Returns whether there were any.
bool BlockProbes::probe_fetches(Sequence& sequence) const {
  const HostCode start = sequence.out().here();
  for (std::uint16_t index = 0; index < block_.instruction_count; ++index) {
    const Instruction& instruction = instructions_[index];
    if (index == 0 ? !block_.skips_first_line
                   : code_line_of(instruction.end() - 1) != code_line_of(instruction.address - 1)) {
      probe_fetch(sequence, id_, index, instruction.address, instruction.length);
    }
  }
  return sequence.out().here() != start;
}

void BlockProbes::probe_next_group(Sequence& sequence, bool needs_tick) {
  static std::vector<ProbedAccess> probed;
  probed.clear();
  const std::size_t first = next_group_ == 0 ? 0 : groups[next_group_ - 1].end;
  const Group& group = groups[next_group_++];
  for (const auto& [access, index] : std::span(accesses).first(group.end).subspan(first)) {
    probed.push_back({.counters = event_counters(id_, index, miss_of(access), 2),
                      .offset = static_cast<std::uint32_t>(access.address.displacement - group.low),
                      .bytes = access.bytes,
                      .miss = miss_of(access)});
  }
  probed.back().is_last = 1;
  Memory lowest = accesses[first].memory.address;
  lowest.displacement = group.low - (lowest.base == kRsp ? steps[group.position].stack_offset : 0);
  probe_accesses(sequence, lowest, probed, needs_tick);
}

void BlockProbes::probe_varying(Sequence& sequence, std::uint16_t index) const {
  static MemoryUse use;
  const Instruction& instruction = instructions_[index];
  find_memory_use(instruction, use);
  VaryingInstruction varying{
      .address = instruction.address,
      .counters = event_counters(id_, index, shared::kFetchMiss, shared::kInstruction),
      .compares = instruction.repeats_while_equal || instruction.repeats_while_different,
      .has_32_bit_count = instruction.has_32_bit_address,
      .lanes = use.lanes};
  std::array<Memory, 2> addresses;
  for (const MemoryAccess& access : use.accesses()) {
    addresses[varying.access_count] = access.address;
    varying.accesses[varying.access_count++] = {
        .counters = varying.counters, .bytes = simulated_bytes(access), .miss = miss_of(access)};
  }
  (steps[index].kind == Kind::kRepeat ? begin_repeat : probe_lanes)(
      sequence, varying, std::span(addresses).first(varying.access_count));
}

void BlockProbes::after_repeat(const Instruction& instruction) const {
  if (!block_.variant.simulates()) return;
  Sequence probe(kAllParked, false);
  end_repeat(probe, instruction.repeats_while_equal ? kNotEqual : kEqual);
  probe.finish();
}

}  // namespace callscope::engine
