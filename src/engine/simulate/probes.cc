#include "engine/simulate/probes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "engine/translate/thread_operands.h"

namespace callscope::engine {
namespace {

constexpr std::int32_t kDetourEndBytes = 8;
constexpr std::int32_t kDataAlignment = 8;

struct Bridges {
  HostCode fetch;
  HostCode code_miss;
  HostCode accesses;
  HostCode lanes;
  HostCode repeat;
  HostCode spill_running;
  HostCode spill_context;
} bridges;

absl::flat_hash_map<Address, std::uint32_t> line_numbers;
absl::flat_hash_map<BlockId, HostCode> entries_with_first_line;

constexpr std::size_t simulator_offset(std::size_t member) { return member - sizeof(Simulator); }
Memory in_simulator(std::size_t member) { return in_thread(simulator_offset(member)); }

// A stack that is not aligned will do, since the simulator uses no vectors.
template <typename Function>
HostCode emit_bridge(Function* function) {
  constexpr std::array kSaved{kRax, kRcx, kRdx, kRsi, kRdi, kR8, kScratch, kSecondScratch};
  Assembler& out = code_cache().detours;
  out.align(64);
  HostCode bridge = out.here();
  for (const Register name : kSaved) out.push(name);
  out.load(kRdi, through_gs(offsetof(Thread, state.thread)));
  out.load(kRsi, at(kRsp, sizeof(Address) * kSaved.size()));
  out.add_constant(kRsi, kDetourEndBytes + kDataAlignment - 1);
  out.and_constant(kRsi, -kDataAlignment, Width::k64);
  out.move(kRdx, kScratch);
  out.move(kRcx, kClock);
  out.move_constant(kRax, as_word(function));
  out.call(kRax);
  out.move(kClock, kRax);
  for (std::size_t index = kSaved.size(); index-- > 0;) out.pop(kSaved[index]);
  out.return_and_drop(0);
  return bridge;
}

// Ends the detour that is being written. `keeper` holds the program's stack pointer meanwhile.
template <typename T = char>
void call_simulator(HostCode bridge, Register keeper, HostCode back, std::span<const T> data = {}) {
  Assembler& out = code_cache().detours;
  out.move(keeper, kRsp);
  out.load(kRsp, in_thread(offsetof(Thread, state.engine_stack)));
  out.call(bridge);
  out.move(kRsp, keeper);
  out.jump(back);
  if (data.empty()) return;
  out.align(kDataAlignment);
  out.copy(data.data(), data.size_bytes());
}

HostCode detour() { return code_cache().detours.here(); }

void always_call_simulator(Sequence& sequence, HostCode bridge) {
  sequence.protect_flags();
  sequence.out().jump(detour());
  call_simulator(bridge, kSecondScratch, sequence.out().here());
}

std::uint32_t number_of_line(Address byte) {
  if (line_numbers.size() + 1 == kMostCodeLines) {
    fail("the program has more code than can be simulated");
  }
  return line_numbers.try_emplace(code_line_of(byte), line_numbers.size() + 1).first->second;
}

bool is_constant(const Memory& address) {
  return address.base == kNoRegister && address.index == kNoRegister && address.segment_prefix == 0;
}

// Leaves the program's address in the scratch register.
void load_program_address(Sequence& sequence, Memory address) {
  Assembler& out = sequence.out();
  const std::uint8_t segment = std::exchange(address.segment_prefix, 0);
  address.base = sequence.program_value(address.base, kScratch);
  address.index = sequence.program_value(address.index, kSecondScratch);
  if (is_constant(address)) {
    out.move_constant(kScratch, address.displacement);
  } else if (address.index != kNoRegister || address.displacement != 0 ||
             address.has_32_bit_address) {
    out.load_address(kScratch, address);
  } else if (address.base != kScratch) {
    out.move(kScratch, address.base);
  }
  if (segment == 0) return;
  segment == kFsPrefix ? out.read_fs(kSecondScratch) : sequence.load_program_gs(kSecondScratch);
  out.load_address(kScratch, {.base = kScratch, .index = kSecondScratch});
}

// One comparison finds that the line is where its hint says, and that the bytes stay within it.
// Starts a detour that has the address in the scratch register.
void probe_line(Sequence& sequence, const Memory& address, std::uint32_t bytes, bool needs_tick) {
  Assembler& out = sequence.out();
  const std::uint32_t line_bytes = settings().data_cache.line_bytes;
  const int shift = std::countr_zero(line_bytes);
  constexpr std::size_t kHints = offsetof(Simulator, data_hints);
  load_program_address(sequence, address);
  if (is_constant(address)) {
    const std::size_t hint = (static_cast<Address>(address.displacement) >> shift) % kDataHints;
    out.load(kSecondScratch, in_simulator(kHints + sizeof(Way*) * hint));
  } else {
    static_assert(kDataHints == 1 << 16);
    out.move(kSecondScratch, kScratch, Width::k32);
    out.shift_right(kSecondScratch, shift);
    out.zero_extend_16(kSecondScratch, kSecondScratch);
    out.load(kSecondScratch, in_table(simulator_offset(kHints), kSecondScratch, 3));
  }
  const Memory line = at(kSecondScratch, offsetof(Way, line));
  out.subtract(kScratch, line);
  out.compare_constant(kScratch, static_cast<std::int32_t>(line_bytes - bytes));
  out.jump_if(kAbove, detour());
  if (needs_tick) out.add_constant(kClock, kTick);
  out.store(at(kSecondScratch, offsetof(Way, last_use)), kClock);
  code_cache().detours.add(kScratch, line);
}

void store_operands(Sequence& sequence, const VaryingInstruction& instruction,
                    std::span<const Memory> addresses) {
  Assembler& out = sequence.out();
  auto* kept = code_cache().allocate<VaryingInstruction>();
  *kept = instruction;
  out.load_address(kScratch, nearby(kept));
  out.store(in_simulator(offsetof(Simulator, operands.instruction)), kScratch);
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    load_program_address(sequence, addresses[index]);
    out.store(in_simulator(offsetof(Simulator, operands.addresses) + sizeof(Address) * index),
              kScratch);
  }
}

}  // namespace

void emit_bridges() {
  bridges = {emit_bridge(simulate_fetch),    emit_bridge(simulate_code_miss),
             emit_bridge(simulate_accesses), emit_bridge(simulate_lanes),
             emit_bridge(simulate_repeat),   emit_bridge(spill_running),
             emit_bridge(spill_context)};
}

EdgeId event_counters(BlockId block, std::uint16_t index, shared::Event first, int count) {
  return code_cache().blocks[block].variant.counts() ? log_events(block, index, first, count) : 0;
}

bool ends_in_line_of(BlockId block, Address address) {
  if (block == kNone) return false;
  const Block& source = code_cache().blocks[block];
  return source.length != 0 &&
         code_line_of(source.address + source.length - 1) == code_line_of(address);
}

void probe_fetch(Sequence& sequence, BlockId block, std::uint16_t index, Address address,
                 std::uint32_t bytes) {
  Assembler& out = sequence.out();
  const bool uses_two = index == 0 && code_line_of(address) != code_line_of(address + bytes - 1);
  const ProbedFetch fetch{address, event_counters(block, index, shared::kFetchMiss, 2), bytes,
                          uses_two ? number_of_line(address) : 0,
                          number_of_line(address + bytes - 1)};
  sequence.protect_flags();
  for (const std::uint32_t line : {fetch.first_line, fetch.last_line}) {
    if (line == 0) continue;
    out.load(kScratch, in_simulator(offsetof(Simulator, code_ways) + sizeof(Way*) * line));
    out.test(kScratch);
    out.jump_if(kEqual, detour());
    out.add_constant(kClock, kTick);
    out.store(at(kScratch, offsetof(Way, last_use)), kClock);
  }
  // The search for a way is a long chain, which this lets begin before the detour's data has
  // loaded.
  const Sets& sets = simulator_of(*current_thread()).instruction_sets;
  code_cache().detours.move_constant(kScratch, sets.first_way_of(address + bytes - 1));
  call_simulator(uses_two ? bridges.fetch : bridges.code_miss, kSecondScratch, out.here(),
                 std::span(&fetch, 1));
}

void probe_first_line(Sequence& sequence, BlockId from, BlockId block) {
  const Block& target = code_cache().blocks[block];
  if (target.skips_first_line && !ends_in_line_of(from, target.address)) {
    probe_fetch(sequence, block, 0, target.address, 1);
  }
}

HostCode entry_with_first_line(BlockId block) {
  HostCode& entry = entries_with_first_line[block];
  if (entry != nullptr) return entry;
  code_cache().check_room();
  Sequence sequence(kAllParked, false, code_cache().side_paths);
  entry = sequence.out().here();
  probe_first_line(sequence, kNone, block);
  sequence.go_to(block);
  return entry;
}

// Such accesses are in the lines of the first and the last byte. Those are in different sets, so
// their order does not matter.
void probe_accesses(Sequence& sequence, Memory lowest, std::span<const ProbedAccess> group,
                    bool needs_tick) {
  std::int32_t end = 0;
  for (const ProbedAccess& access : group) end = std::max(end, access.offset + access.bytes);
  sequence.protect_flags();
  if (std::ranges::all_of(group, [&](const ProbedAccess& access) { return access.bytes == end; })) {
    probe_line(sequence, lowest, end, needs_tick);
  } else {
    Assembler& detours = code_cache().detours;
    Memory last_byte = lowest;
    last_byte.displacement += end - 1;
    probe_line(sequence, last_byte, 1, needs_tick);
    detours.add_constant(kScratch, 1 - end);
    HostCode has_address = detours.short_branch({0xeb});
    probe_line(sequence, lowest, 1, false);
    detours.land(has_address);
  }
  call_simulator(bridges.accesses, kSecondScratch, sequence.out().here(), group);
}

// The carry makes the counter saturate. It was wrong if it is now 1 or 2, which have odd parity.
// A branch on that would itself be mispredicted.
void probe_branch(Sequence& sequence, BlockId block, std::uint16_t index, Address address,
                  bool taken) {
  Assembler& out = sequence.out();
  const Memory counter = in_table(
      simulator_offset(offsetof(Simulator, counters) + first_counter_of(address)), kScratch, 0);
  sequence.protect_flags();
  out.zero_extend_8(kScratch, kClock);
  out.compare_byte(counter, taken ? kSurelyTaken : 1);
  out.add_byte_with_carry(counter, taken ? 0 : -1);
  if (const EdgeId counters = event_counters(block, index, shared::kConditionalMiss, 1)) {
    out.set_if(kOddParity, kScratch);
    out.add(edge_counter(counters + shared::kConditionalMiss), kScratch);
    out.add(running_slot(), kScratch);
  }
  out.double_low_byte(kClock);
  if (taken) out.add_constant(kClock, 2);
}

void probe_last_branch(Sequence& sequence, BlockId block, bool taken) {
  if (block == kNone || !code_cache().blocks[block].ends_in_simulated_branch) return;
  const Block& source = code_cache().blocks[block];
  probe_branch(sequence, block, source.instruction_count - 1,
               source.address + source.last_instruction_offset, taken);
}

void probe_indirect_branch(Sequence& sequence, BlockId block) {
  Assembler& out = sequence.out();
  const Block& source = code_cache().blocks[block];
  const auto in_context = [](shared::Event event) {
    return in_table(offsetof(Thread, counts.node_events) + sizeof(std::uint64_t) * event,
                    kSecondScratch, 0);
  };
  const Memory last_target = in_simulator(
      offsetof(Simulator, last_targets) +
      sizeof(Address) * target_slot_of(source.address + source.last_instruction_offset));
  if (const EdgeId counters =
          event_counters(block, source.instruction_count - 1, shared::kIndirectMiss, 1)) {
    out.clear(kRax);
    out.compare(kScratch, last_target);
    out.set_if(kNotEqual, kRax);
    out.add(edge_counter(counters + shared::kIndirectMiss), kRax);
    out.load(kSecondScratch, shadow_top_slot());
    out.load(kSecondScratch, at(kSecondScratch, offsetof(Frame, doubled_context)), Width::k32);
    out.shift_left(kSecondScratch, std::countr_zero(sizeof(shared::EventRow) / 2));
    out.increment(in_context(shared::kIndirectBranch));
    out.add(in_context(shared::kIndirectMiss), kRax);
  }
  out.store(last_target, kScratch);
}

void probe_lanes(Sequence& sequence, const VaryingInstruction& instruction,
                 std::span<const Memory> addresses) {
  Assembler& out = sequence.out();
  const Lanes& lanes = instruction.lanes;
  const auto operand = [](std::size_t member) {
    return at(kScratch, static_cast<std::int64_t>(simulator_offset(member)));
  };
  store_operands(sequence, instruction, addresses);
  out.load(kScratch, in_thread(offsetof(Thread, state.thread)));
  const Memory mask = operand(offsetof(Simulator, operands.mask));
  lanes.has_bit_mask ? out.store_bit_mask(mask, lanes.mask_register)
                     : out.store_32_bytes(mask, lanes.mask_register);
  if (lanes.index_bytes != 0) {
    const Memory indexes = operand(offsetof(Simulator, operands.indexes));
    lanes.has_bit_mask ? out.store_64_bytes(indexes, lanes.index_register)
                       : out.store_32_bytes(indexes, lanes.index_register);
  }
  always_call_simulator(sequence, bridges.lanes);
}

void begin_repeat(Sequence& sequence, const VaryingInstruction& instruction,
                  std::span<const Memory> addresses) {
  store_operands(sequence, instruction, addresses);
  sequence.out().store(in_simulator(offsetof(Simulator, operands.count)), kRcx);
}

void end_repeat(Sequence& sequence, Condition stops) {
  sequence.out().set_if(stops, in_simulator(offsetof(Simulator, operands.stops_early)));
  sequence.out().move(kScratch, kRcx);
  always_call_simulator(sequence, bridges.repeat);
}

void spill_running_if_full(Assembler& out, std::int64_t uncharged) {
  out.jump_if(kSign, detour());
  call_simulator<std::int64_t>(bridges.spill_running, kScratch, out.here(), {&uncharged, 1});
}

void spill_context_if_full(Assembler& out) {
  out.jump_if(kSign, detour());
  call_simulator(bridges.spill_context, kRunning, out.here());
}

}  // namespace callscope::engine
