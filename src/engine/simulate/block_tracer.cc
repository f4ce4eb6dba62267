#include "engine/simulate/block_tracer.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory_resource>

#include "engine/simulate/replay_code.h"

namespace callscope::engine {
namespace {

std::pmr::monotonic_buffer_resource descriptions;
absl::flat_hash_map<Address, std::uint32_t> line_numbers;

template <typename T>
std::span<T> keep(std::span<const T> items) {
  T* kept = std::pmr::polymorphic_allocator<T>(&descriptions).allocate(items.size());
  return {kept, std::uninitialized_copy(items.begin(), items.end(), kept)};
}

std::uint32_t number_of_line(Address byte) {
  if (line_numbers.size() + 1 == InstructionCache::kMostLines) {
    fail("the program has more code than can be simulated");
  }
  const Address line = byte / settings().instruction_cache.line_bytes;
  return line_numbers.try_emplace(line, line_numbers.size() + 1).first->second;
}

// The trace can then hold the register as it is, and replaying adds the displacement.
bool is_base_only(const Memory& address) {
  return address.base != kNoRegister && address.index == kNoRegister &&
         address.segment_prefix == 0 && !address.has_32_bit_address;
}

bool is_constant(const Memory& address) {
  return address.base == kNoRegister && address.index == kNoRegister && address.segment_prefix == 0;
}

TracedBranch branch_of(const Instruction& last, const MemoryUse& use) {
  if (!settings().simulates_branches) return TracedBranch::kAbsent;
  if (last.flow == Flow::kIndirectJump || last.flow == Flow::kIndirectCall)
    return TracedBranch::kIndirect;
  const bool is_conditional = last.flow == Flow::kConditionalJump ||
                              last.flow == Flow::kCountedJump ||
                              use.kind == MemoryUse::Kind::kAtomic;
  return is_conditional ? TracedBranch::kConditional : TracedBranch::kAbsent;
}

// No access reaches over more than two lines.
TracedAccess traced_access(const MemoryAccess& access, std::uint16_t index, EdgeId counters) {
  return {.counters = counters,
          .bytes = std::min<std::uint16_t>(access.bytes, settings().data_cache.line_bytes),
          .index = static_cast<std::uint8_t>(index),
          .miss = access.is_write ? shared::kWriteMiss : shared::kReadMiss};
}

}  // namespace

BlockTracer::BlockTracer(BlockId block, std::span<const PlannedInstruction> instructions,
                         Sequence& sequence)
    : id_(block), block_(code_cache().blocks[block]), sequence_(sequence) {
  if (block_.variant.traces()) describe(instructions);
}

// Uncounted code still warms the caches, and sends its events to counters that nobody reads.
EdgeId BlockTracer::counters(std::uint16_t index, int first_event, int count) const {
  return block_.variant.counts() ? log_events(id_, index, shared::Event(first_event), count) : 0;
}

void BlockTracer::describe(std::span<const PlannedInstruction> instructions) {
  static MemoryUse use;
  static std::vector<TracedAccess> accesses;
  accesses.clear();
  const std::uint16_t last = instructions.size() - 1;
  TracedBlock traced{.branch_address = instructions[last].address,
                     .instructions = block_.instruction_count,
                     .words = 1};
  for (std::uint16_t index = 0; index <= last; ++index) {
    find_memory_use(instructions[index], use);
    shared::FixedEvents fixed{};
    const bool has_fixed_accesses =
        settings().simulates_caches && use.kind < MemoryUse::Kind::kRepeat;
    for (const MemoryAccess& access : use.accesses().first(has_fixed_accesses ? use.count : 0)) {
      accesses.push_back(describe_access(access, index, traced));
      access.is_write ? ++fixed.writes : ++fixed.reads;
    }
    stored_[kRsp].offset += use.stack_change;
    for (RegisterSet left = use.overwritten; left != 0; left &= left - 1)
      stored_[std::countr_zero(left)] = {};
    if (index == last) traced.branch = branch_of(instructions[last], use);
    fixed.is_conditional = traced.branch == TracedBranch::kConditional ? 1 : 0;
    fixed.is_indirect = traced.branch == TracedBranch::kIndirect ? 1 : 0;
    log_fixed_events(id_, index, fixed);
  }
  traced.accesses = keep<TracedAccess>(accesses);
  if (settings().simulates_caches) describe_fetches(instructions, traced);
  if (traced.branch == TracedBranch::kConditional) {
    traced.branch_counters = counters(last, shared::kConditionalMiss, 1);
  } else if (traced.branch == TracedBranch::kIndirect) {
    traced.branch_counters = counters(last, shared::kIndirectMiss, 1);
    ++traced.words;
  } else if (use.kind == MemoryUse::Kind::kRepeat ||
             (use.kind == MemoryUse::Kind::kLanes && settings().simulates_caches)) {
    describe_tail(instructions[last], use, traced);
  }
  traced_ = keep<TracedBlock>({&traced, 1}).data();
  block_.weight = sizeof(std::uint64_t) * traced.words;
  add_replay(instructions);
}

void BlockTracer::add_replay(std::span<const PlannedInstruction> instructions) {
  const Instruction& last = instructions.back();
  block_.replay_header = next_replay_header();
  const bool jumps = last.flow == Flow::kConditionalJump || last.flow == Flow::kJump;
  const BlockId head =
      jumps && last.target <= last.address ? code_cache().find_block(last.target) : kNone;
  const bool goes_elsewhere =
      last.flow >= Flow::kIndirectJump && (last.flow != Flow::kReturn || !block_.variant.counts());
  block_.replay_header = add_block_replay(
      *traced_,
      {.is_counted = block_.variant.counts(),
       .mostly_follows = instructions.front().only_falls_into,
       .next_follows = !goes_elsewhere,
       .loop_head = head == kNone ? kEndOfTrace : code_cache().blocks[head].replay_header});
}

TracedAccess BlockTracer::describe_access(MemoryAccess access, std::uint16_t index,
                                          TracedBlock& traced) {
  TracedAccess described = traced_access(access, index, 0);
  described.counters = counters(index, described.miss, 2);
  if (is_base_only(access.address) || is_constant(access.address)) {
    described.displacement = std::exchange(access.address.displacement, 0);
  }
  if (is_constant(access.address)) return described;
  StoredRegister unshared;
  StoredRegister& stored = is_base_only(access.address) ? stored_[access.address.base] : unshared;
  if (stored.word == 0) {
    stored = {traced.words++, 0};
    accesses_.push_back({access.address, index});
  }
  described.word = stored.word;
  described.displacement += stored.offset;
  return described;
}

void BlockTracer::describe_fetches(std::span<const PlannedInstruction> instructions,
                                   TracedBlock& traced) {
  static std::vector<TracedFetch> fetches;
  fetches.clear();
  const auto line_of = [](Address byte) { return byte / settings().instruction_cache.line_bytes; };
  for (std::uint16_t index = 0; index < block_.instruction_count; ++index) {
    const Instruction& instruction = instructions[index];
    if (index > 0 && line_of(instruction.end() - 1) == line_of(instruction.address - 1)) continue;
    fetches.push_back({instruction.address, counters(index, shared::kFetchMiss, 2),
                       number_of_line(instruction.address), number_of_line(instruction.end() - 1),
                       instruction.length, static_cast<std::uint8_t>(index)});
  }
  traced.fetches = keep<TracedFetch>(fetches);
}

void BlockTracer::describe_tail(const Instruction& last, const MemoryUse& use,
                                TracedBlock& traced) {
  const std::uint16_t index = block_.instruction_count - 1;
  TracedTail tail{.address = last.address,
                  .counters = counters(index, shared::kFetchMiss, shared::kIndirectBranch),
                  .first_word = traced.words,
                  .repeats = use.kind == MemoryUse::Kind::kRepeat,
                  .compares = last.repeats_while_equal || last.repeats_while_different,
                  .has_32_bit_count = last.has_32_bit_address,
                  .lanes = use.lanes};
  for (const MemoryAccess& access : use.accesses()) {
    tail.accesses[tail.access_count++] = traced_access(access, index, tail.counters);
    accesses_.push_back({access.address, index});
  }
  traced.words +=
      tail.access_count + (tail.repeats ? 3 : TracedTail::kMaskWords + TracedTail::kIndexWords);
  traced.tail = keep<TracedTail>({&tail, 1}).data();
}

Memory BlockTracer::word(int number, int byte) const {
  return at(kRunning, block_.uncharged + number * std::int64_t{sizeof(std::uint64_t)} + byte);
}

void BlockTracer::before_instruction(std::uint16_t index) {
  if (traced_ == nullptr) return;
  if (index == 0) {
    out_.store_constant(word(0), block_.replay_header, Width::k64);
  }
  while (next_access_ < accesses_.size() && accesses_[next_access_].index == index) {
    store_address(accesses_[next_access_++].address);
  }
  const TracedTail* tail = traced_->tail;
  if (tail == nullptr || index + 1 != block_.instruction_count) return;
  sequence_.park_also(only(kRunning));
  tail->repeats ? out_.store(word(next_word_++), kRcx) : store_lanes(tail->lanes);
}

void BlockTracer::store_address(const Memory& address) {
  const Memory slot = word(next_word_++);
  const RegisterSet used = only(address.base) | only(address.index);
  sequence_.repark(sequence_.parked() & ~used);
  if (is_base_only(address) && address.displacement == 0 && address.base != kRunning) {
    sequence_.park_also(only(kRunning));
    return out_.store(slot, address.base);
  }
  const bool borrows = (sequence_.parked() & only(kScratch)) == 0;
  Register temporary = borrows ? kRax : kScratch;
  while ((used & only(temporary)) != 0) temporary = Register(temporary + 1);
  if (borrows) sequence_.borrow(temporary);
  load_address(temporary, address);
  sequence_.park_also(only(kRunning));
  out_.store(slot, temporary);
  if (borrows) sequence_.give_back(temporary);
}

void BlockTracer::load_address(Register to, Memory address) {
  const std::uint8_t segment = std::exchange(address.segment_prefix, 0);
  if (segment == 0 && is_constant(address)) {
    return out_.move_constant(to, address.displacement);
  }
  if (segment == 0) return out_.load_address(to, address);
  segment == kFsPrefix ? out_.read_fs(to) : sequence_.load_program_gs(to);
  if (address.base != kNoRegister) out_.load_address(to, {.base = address.base, .index = to});
  address.base = to;
  address.has_32_bit_address = false;
  out_.load_address(to, address);
}

void BlockTracer::store_lanes(const Lanes& lanes) {
  if (lanes.has_bit_mask) {
    out_.store_bit_mask(word(next_word_), lanes.mask_register);
  } else {
    out_.store_32_bytes(word(next_word_), lanes.mask_register);
  }
  if (lanes.index_bytes == 0) return;
  const Memory indexes = word(next_word_ + TracedTail::kMaskWords);
  lanes.has_bit_mask ? out_.store_64_bytes(indexes, lanes.index_register)
                     : out_.store_32_bytes(indexes, lanes.index_register);
}

void BlockTracer::after_repeat(const Instruction& instruction) {
  if (traced_ == nullptr || traced_->tail == nullptr) return;
  out_.store(word(next_word_++), kRcx);
  store_address(accesses_[traced_->tail->first_word - 1].address);
  if (traced_->tail->compares) {
    out_.set_if(instruction.repeats_while_equal ? kNotEqual : kEqual, word(0, kHighHalf));
  }
}

void BlockTracer::note_taken_if(Condition condition) {
  if (traced_ != nullptr && traced_->branch == TracedBranch::kConditional)
    out_.set_if(condition, word(0, kHighHalf));
}

void BlockTracer::note_taken() {
  if (traced_ != nullptr && traced_->branch == TracedBranch::kConditional)
    out_.store_constant(word(0, kHighHalf), 1);
}

void BlockTracer::note_indirect_target() {
  if (traced_ == nullptr) return;
  sequence_.park_also(only(kRunning));
  if (traced_->branch == TracedBranch::kIndirect) out_.store(word(next_word_), kScratch);
}

}  // namespace callscope::engine
