#include "engine/translate/sequences.h"

#include <bit>
#include <cstddef>
#include <optional>

#include "engine/simulate/probes.h"
#include "engine/translate/code_guards.h"
#include "engine/translate/thread_operands.h"

namespace callscope::engine {

namespace {

constexpr std::uint64_t kAlignmentCheckFlag = 1U << 18;

Memory from_keeper(Register keeper, std::size_t offset_in_thread) {
  return at(keeper, through_gs(offset_in_thread).displacement);
}

Memory flags_slot() { return in_thread(offsetof(Thread, state.borrowed_flags)); }
}  // namespace

ExitId finish_exit(const Exit& exit) {
  CodeCache& cache = code_cache();
  const ExitId id = cache.exits.add(exit);
  cache.stubs.store_constant(through_gs(offsetof(Thread, state.exit)), id);
  cache.stubs.jump(cache.enter_engine);
  return id;
}

void Sequence::repark(RegisterSet wanted) {
  for (const Register name : {kScratch, kShadowTop, kRunning}) {
    if (((parked_ ^ wanted) & only(name)) == 0) continue;
    std::optional<Memory> engine_value;
    if (name == kRunning) engine_value = variant_.simulates() ? clock_slot() : running_slot();
    if (name == kShadowTop && !variant_.simulates()) engine_value = shadow_top_slot();
    if ((wanted & only(name)) != 0) {
      if ((unchanged_ & only(name)) == 0) out_.store(parked_slot(name), name);
      if (engine_value) out_.load(name, *engine_value);
    } else {
      if (engine_value) out_.store(*engine_value, name);
      out_.load(name, parked_slot(name));
    }
  }
  parked_ = wanted;
  unchanged_ &= ~wanted;
}

void Sequence::unpark_for(const Instruction& instruction) {
  const RegisterSet needed = parked_ & instruction.parkable_used;
  if (needed != 0) repark(parked_ & ~needed);
  unchanged_ = (unchanged_ | needed) & ~instruction.parkable_written;
}

Register Sequence::program_value(Register name, Register spare) {
  const bool is_borrowed = name == kRax && flags_ != Flags::kLive;
  if (!is_borrowed && (parked_ & only(name)) == 0) return name;
  out_.load(spare, is_borrowed ? borrowed_slot() : parked_slot(name));
  return spare;
}

void Sequence::borrow(Register name) { out_.store(borrowed_slot(), name); }
void Sequence::give_back(Register name) { out_.load(name, borrowed_slot()); }

void Sequence::lend_gs(Register keeper) {
  borrow(keeper);
  out_.read_gs(keeper);
  out_.store(from_keeper(keeper, offsetof(Thread, state.second_borrowed)), kRax);
  out_.load(kRax, from_keeper(keeper, offsetof(Thread, state.program_gs)));
  out_.write_gs(kRax);
  out_.load(kRax, from_keeper(keeper, offsetof(Thread, state.second_borrowed)));
}

void Sequence::take_gs_back(Register keeper) {
  out_.store(from_keeper(keeper, offsetof(Thread, state.second_borrowed)), kRax);
  out_.read_gs(kRax);
  out_.store(from_keeper(keeper, offsetof(Thread, state.program_gs)), kRax);
  out_.load(kRax, from_keeper(keeper, offsetof(Thread, state.second_borrowed)));
  out_.write_gs(keeper);
  give_back(keeper);
}

void Sequence::load_program_gs(Register to) {
  out_.load(to, in_thread(offsetof(Thread, state.program_gs)));
}

void Sequence::save_rax() { keeps_rax_in_scratch_ ? out_.move(kScratch, kRax) : borrow(kRax); }

void Sequence::protect_flags() {
  if (flags_dead_ || flags_ != Flags::kLive) return;
  save_rax();
  out_.flags_to_ax();
  flags_ = Flags::kInAx;
}

void Sequence::stash_flags() {
  save_rax();
  out_.flags_to_ax();
  out_.store(flags_slot(), kRax, Width::k32);
  flags_ = Flags::kInSlot;
}

void Sequence::restore_flags(Assembler& out) const {
  if (flags_ == Flags::kLive) return;
  if (!flags_dead_) {
    if (flags_ == Flags::kInSlot) out.load(kRax, flags_slot(), Width::k32);
    out.flags_from_ax();
  }
  keeps_rax_in_scratch_ ? out.move(kRax, kScratch) : out.load(kRax, borrowed_slot());
}

void Sequence::finish() {
  restore_flags(out_);
  flags_ = Flags::kLive;
}

ExitId Sequence::add_exit(Exit exit) {
  exit.parked = parked_;
  exit.stub = code_cache().stubs.here();
  restore_flags(code_cache().stubs);
  return finish_exit(exit);
}

// For an exit that may lead to other code than the sequence does.
ExitId Sequence::add_exit_keeping_flags(Exit exit) {
  Sequence keeping = *this;
  keeping.flags_dead_ = false;
  return keeping.add_exit(exit);
}

void Sequence::count_edge(EdgeId edge) {
  if (!variant_.counts()) return;
  if (!flags_dead_ && flags_ == Flags::kLive && (parked_ & only(kScratch)) != 0) {
    out_.load(kScratch, edge_counter(edge));
    out_.load_address(kScratch, at(kScratch, 1));
    out_.store(edge_counter(edge), kScratch);
    return;
  }
  protect_flags();
  out_.increment(edge_counter(edge));
}

void Sequence::settle_uncharged(std::int64_t from, std::int64_t to) {
  const std::int64_t weight = from - to;
  if (weight == 0) return;
  if (!variant_.simulates() && (parked_ & only(kRunning)) != 0) {
    return out_.load_address(kRunning, at(kRunning, weight));
  }
  protect_flags();
  if (!variant_.simulates()) {
    return out_.add_constant(running_slot(), static_cast<std::int32_t>(weight));
  }
  out_.move_constant(kScratch, weight);
  out_.add(running_slot(), kScratch);
  if (weight > 0) spill_running_if_full(out_, to);
}

void Sequence::count_repeats(EdgeId edge, Width width) {
  protect_flags();
  out_.subtract(kScratch, kRcx, width);
  if (!variant_.simulates()) out_.add(kRunning, kScratch);
  out_.add(edge_counter(edge), kScratch);
}

void Sequence::go_to(BlockId block) {
  finish();
  if (block < code_cache().blocks.size()) out_.jump(code_cache().blocks[block].code);
}

// The poll's branch is the jump to the block, where that can be.
void Sequence::go_to_if(Condition condition, BlockId block) {
  CodeCache& cache = code_cache();
  if (flags_dead_) finish();
  HostCode stub = cache.exits[add_exit({.kind = ExitKind::kPoll, .block = block})].stub;
  if (flags_ == Flags::kLive && block < cache.blocks.size()) {
    out_.jump_if(condition, cache.blocks[block].code);
    out_.jump(stub);
  } else {
    out_.jump_if(opposite(condition), stub);
    go_to(block);
  }
}

void Sequence::poll_and_go_to(BlockId block) {
  protect_flags();
  out_.compare_constant(shadow_limit(), 0);
  go_to_if(kNotEqual, block);
}

void Sequence::look_up_target(ExitId exit) {
  CodeCache& cache = code_cache();
  const IndirectSite* site = cache.exits[exit].indirect;
  const auto find_entry = [site](Assembler& out) {
    out.bitwise_and(kRax, nearby(&site->byte_mask));
    out.add(kRax, nearby(&site->table));
  };
  const Memory known_target = at(kRax, offsetof(IndirectSite::Entry, target));
  Assembler& stubs = cache.stubs;
  cache.exits[exit].patch = out_.here();
  out_.load_address(kRax, {.base = kScratch, .index = kScratch, .scale_shift = 3}, Width::k32);
  find_entry(out_);
  out_.compare(kScratch, known_target);
  out_.jump_if(kNotEqual, stubs.here());

  stubs.multiply(kRax, kScratch, IndirectSite::kMultiplier);
  stubs.shift_right(kRax, IndirectSite::kShift);
  find_entry(stubs);
  HostCode next_entry = stubs.here();
  stubs.compare(kScratch, known_target);
  stubs.jump_if(kEqual, out_.here());
  stubs.compare_constant(at(kRax, offsetof(IndirectSite::Entry, code)), 0);
  stubs.load_address(kRax, at(kRax, sizeof(IndirectSite::Entry)));
  stubs.jump_if(kNotEqual, next_entry);
  if (keeps_rax_in_scratch_) stubs.store(borrowed_slot(), kScratch);
  stubs.jump(cache.exits[exit].stub);
}

Sequence Sequence::after_look_up(const Exit& exit, bool flags_dead) {
  Sequence sequence(exit.parked, flags_dead, Flags::kInSlot);
  if (!exit.goes_through_rax) return sequence;
  sequence.keeps_rax_in_scratch_ = true;
  sequence.finish();
  return {exit.parked, flags_dead};
}

HostCode Sequence::check_code(const Exit& stale, const void* expected, bool adds_heat) {
  const Block& block = code_cache().blocks[stale.block];
  HostCode stub = code_cache().exits[add_exit_keeping_flags(stale)].stub;
  if (adds_heat) {
    out_.add_constant(in_thread(offsetof(Thread, state.heat)), kHeatPerBlock, Width::k32);
    out_.jump_if(kEqual, stub);
  }
  // A check that faults for its alignment is made again, and then comes out in single bytes.
  const bool checks_alignment = (current_thread()->state.flags & kAlignmentCheckFlag) != 0;
  const std::size_t step =
      checks_alignment ? 1 : std::bit_floor(std::min<std::size_t>(block.length, 8));
  auto* copy = code_cache().allocate<std::uint8_t>(block.length);
  std::memcpy(copy, expected, block.length);
  for (std::size_t done = 0; done < block.length; done += step) {
    const std::size_t offset = std::min(done, block.length - step);
    out_.compare_memory(block.address + offset, nearby(copy + offset), step);
    out_.jump_if(kNotEqual, stub);
  }
  return copy;
}

void unstash_flags(Thread& thread) {
  constexpr std::uint64_t kOverflow = 0x800;
  const std::uint32_t ax = thread.state.borrowed_flags;
  thread.state.flags = (thread.state.flags & ~std::uint64_t{kAllStatusFlags}) |
                       (ax >> 8 & kAllStatusFlags & 0xff) | ((ax & 1) != 0 ? kOverflow : 0);
  thread[kRax] = thread.state.borrowed;
}

}  // namespace callscope::engine
