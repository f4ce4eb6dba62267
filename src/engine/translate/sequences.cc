#include "engine/translate/sequences.h"

#include <bit>
#include <cstddef>
#include <optional>

#include "engine/simulate/probes.h"
#include "engine/stacks/context_tree.h"
#include "engine/translate/thread_operands.h"

namespace callscope::engine {

extern "C" void callscope_enter_engine();
extern "C" void callscope_context_miss();

namespace {

constexpr std::int64_t kFrameBytes = sizeof(Frame);
constexpr std::int32_t kMostDroppedBytes = 256;
constexpr std::uint64_t kAlignmentCheckFlag = 1U << 18;

Memory from_keeper(Register keeper, std::size_t offset_in_thread) {
  return at(keeper, through_gs(offset_in_thread).displacement);
}

// The tables have entries of 16 bytes, and their indexes are doubled.
Memory in_context_cache(std::size_t member) {
  return in_table(offsetof(Thread, context_cache) + member, kRunning, 3);
}
Memory in_node_counts(std::size_t member, Register index = kScratch) {
  return in_table(offsetof(Thread, counts.nodes) + member, index, 3);
}

Memory flags_slot() { return in_thread(offsetof(Thread, state.borrowed_flags)); }
Memory clock_slot() { return in_thread(offsetof(Thread, state.clock)); }
Memory shadow_limit() { return in_thread(offsetof(Thread, counts.header.shadow_limit)); }

Memory in_frame(std::size_t member, int frames_up = 0) {
  return at(kShadowTop, static_cast<std::int64_t>(member) + frames_up * kFrameBytes);
}
Memory frame_context(int frames_up = 0) {
  return in_frame(offsetof(Frame, doubled_context), frames_up);
}
Memory frame_site(int frames_up = 0) { return in_frame(offsetof(Frame, site), frames_up); }
Memory frame_stack_pointer(int frames_up = 0) {
  return in_frame(offsetof(Frame, stack_pointer), frames_up);
}

// A return keeps the program's rax in the scratch register, since the caller is about to need it.
// The flags wait in the frame, which it may have popped.
Memory flags_during_return(int frames_up) { return in_frame(offsetof(Frame, scratch), frames_up); }

void restore_after_return(Assembler& out, int frames_up, bool flags_dead) {
  if (!flags_dead) {
    out.load(kRax, flags_during_return(frames_up), Width::k32);
    out.flags_from_ax();
  }
  out.move(kRax, kScratch);
}

const std::uint64_t* constant(std::uint64_t value) {
  auto* stored = code_cache().allocate<std::uint64_t>();
  *stored = value;
  return stored;
}

std::int64_t uncharged_at(BlockId block) {
  return block < code_cache().blocks.size() ? code_cache().blocks[block].uncharged : 0;
}

HostCode emit_far_jump(void (*target)()) {
  Assembler& stubs = code_cache().stubs;
  HostCode start = stubs.here();
  stubs.jump(nearby(constant(as_word(target))));
  return start;
}

// Ends the stub that began at `exit.stub`.
ExitId finish_exit(const Exit& exit) {
  CodeCache& cache = code_cache();
  const ExitId id = cache.exits.add(exit);
  cache.stubs.store_constant(through_gs(offsetof(Thread, state.exit)), id);
  cache.stubs.jump(cache.enter_engine);
  return id;
}

}  // namespace

void emit_common_code() {
  CodeCache& cache = code_cache();
  cache.enter_engine = emit_far_jump(callscope_enter_engine);
  cache.context_miss = emit_far_jump(callscope_context_miss);
  cache.exits.add({.kind = ExitKind::kFault});
  cache.return_to_engine = cache.stubs.here();
  restore_after_return(cache.stubs, 1, false);
  finish_exit({.kind = ExitKind::kReturn});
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

void Sequence::load_shadow_top() {
  if (variant_.simulates()) out_.load(kShadowTop, shadow_top_slot());
}

void Sequence::store_shadow_top() {
  if (variant_.simulates()) out_.store(shadow_top_slot(), kShadowTop);
}

// Leaves the running count plus `weight` in its register, until restart_running().
void Sequence::gather_running(std::int64_t weight) {
  if (!variant_.simulates()) return settle_uncharged(weight, 0);
  out_.store(clock_slot(), kClock);
  out_.move_constant(kRunning, weight - kIdlePackedRunning);
  out_.add(kRunning, running_slot());
}

void Sequence::restart_running(std::int64_t uncharged) {
  const std::int64_t start = idle_running() - uncharged;
  start == 0 ? out_.clear(kRunning) : out_.move_constant(kRunning, start);
  if (!variant_.simulates()) return;
  out_.store(running_slot(), kRunning);
  out_.load(kClock, clock_slot());
}

// Leaves the doubled context in `index`, and the running register free.
void Sequence::charge_context(Register index) {
  out_.load(index, frame_context(), Width::k32);
  out_.add(in_node_counts(offsetof(shared::NodeCounts, instructions), index), kRunning);
  if (variant_.simulates()) spill_context_if_full(out_);
}

// With the key in the scratch register, counts the call and enters the callee's context.
void Sequence::look_up_context(BlockId block, BlockId twin) {
  CodeCache& cache = code_cache();
  out_.zero_extend_16(kRunning, kScratch);
  out_.compare(kScratch, in_context_cache(offsetof(ContextCacheEntry, key)));
  out_.jump_if(kNotEqual, cache.stubs.here());
  cache.stubs.load_address(kRunning, nearby(out_.here()));
  cache.stubs.jump(cache.context_miss);
  out_.load(kScratch, in_context_cache(offsetof(ContextCacheEntry, doubled_node)), Width::k32);
  if (twin != kNone) {
    out_.test_low_byte(kScratch, kTwinMark);
    out_.jump_if(kNotEqual, cache.side_paths.here());
    Sequence(parked_, flags_dead_, cache.side_paths, flags_).enter_context(twin, kTwinMark);
  }
  enter_context(block, 0);
}

// The scratch register holds the doubled node, plus `mark`.
void Sequence::enter_context(BlockId block, std::uint32_t mark) {
  out_.load(kRunning, in_context_cache(offsetof(ContextCacheEntry, doubled_context)), Width::k32);
  out_.store(frame_context(), kRunning, Width::k32);
  out_.store(in_thread(offsetof(Thread, counts.header.last_context)), kRunning, Width::k32);
  out_.increment(
      in_node_counts(offsetof(shared::NodeCounts, calls) - mark * sizeof(std::uint64_t)));
  store_shadow_top();
  restart_running(uncharged_at(block));
  enter_callee(block);
}

void Sequence::enter_callee(BlockId block) {
  const bool exists = block < code_cache().blocks.size();
  if (exists && code_cache().blocks[block].skips_first_line) {
    probe_first_line(*this, kNone, block);
    load_shadow_top();
  }
  out_.compare(kShadowTop, shadow_limit());
  if (exists) repark(code_cache().blocks[block].parked);
  go_to_if(kBelow, block);
}

// The call site has put its CallSite in the scratch register, and a translated address on the
// stack.
void Sequence::enter_call(BlockId block, BlockId twin) {
  protect_flags();
  if (!variant_.counts()) {
    push_frame();
    return enter_callee(block);
  }
  load_shadow_top();
  gather_running(0);
  out_.add(kRunning, at(kScratch, offsetof(CallSite, weight)));
  out_.store(frame_site(1), kScratch);
  out_.store(frame_stack_pointer(1), kRsp);
  charge_context();
  out_.load(kRunning, frame_site(1));
  out_.load_address(kShadowTop, at(kShadowTop, kFrameBytes));
  out_.add(kScratch, at(kRunning, offsetof(CallSite, context_key)));
  out_.load(kRunning, at(kRunning, offsetof(CallSite, return_address)));
  out_.store(at(kRsp), kRunning);
  look_up_context(block, twin);
}

void Sequence::enter_tail_call(EdgeId edge, std::int64_t weight, BlockId block, BlockId twin) {
  repark(kAllParked);
  protect_flags();
  load_shadow_top();
  if (!variant_.counts()) {
    out_.store_constant(frame_context(), unresolved_context(edge));
    return enter_callee(block);
  }
  gather_running(weight);
  charge_context();
  out_.add(kScratch, nearby(constant(context_key(edge))));
  look_up_context(block, twin);
}

void Sequence::push_frame() {
  load_shadow_top();
  out_.load_address(kShadowTop, at(kShadowTop, kFrameBytes));
  store_shadow_top();
  out_.store(frame_site(), kScratch);
  out_.store(frame_stack_pointer(), kRsp);
  out_.load(kScratch, at(kScratch, offsetof(CallSite, return_address)));
  out_.store(at(kRsp), kScratch);
  if (!variant_.counts()) return out_.store_constant(frame_context(), unresolved_context());
  out_.load(kScratch, frame_context(-1), Width::k32);
  out_.store(frame_context(), kScratch, Width::k32);
}

// A real `ret` ends this, so that the processor's return predictor stays paired with the calls.
void Sequence::return_from_call(const Exit& exit) {
  const Block& block = code_cache().blocks[exit.block];
  Assembler& stubs = code_cache().stubs;
  repark(kAllParked);
  // Between charging and restarting, the running register is free to hold the call's site.
  const Register site = variant_.counts() ? kRunning : kRax;
  HostCode mismatch = stubs.here();
  if (variant_.counts()) Sequence(kAllParked, true, stubs).restart_running(0);
  restore_after_return(stubs, 0, false);
  finish_exit(exit);

  load_shadow_top();
  out_.move(kScratch, kRax);
  out_.flags_to_ax();
  out_.store(flags_during_return(0), kRax, Width::k32);
  if (variant_.counts()) {
    gather_running(block.uncharged + block.weight);
    out_.increment(edge_counter(log_edge({exit.block, kNone, 0, EdgeKind::kTransfer})));
    charge_context(kRax);
  }
  if (!exit.is_disguised) {
    out_.compare(kRsp, frame_stack_pointer());
    out_.jump_if(kNotEqual, mismatch);
  }
  out_.load(site, frame_site());
  out_.load(kRax, at(site, offsetof(CallSite, return_address)));
  out_.compare(kRax, at(kRsp));
  out_.jump_if(kNotEqual, mismatch);
  if (exit.is_disguised) {
    // V8 pops the return address, drops the arguments and pushes it again.
    out_.move(kRax, kRsp);
    out_.subtract(kRax, frame_stack_pointer());
    out_.compare_constant(kRax, kMostDroppedBytes);
    out_.jump_if(kAbove, mismatch);
    out_.compare(kRsp, frame_stack_pointer(-1));
    out_.jump_if(kAboveOrEqual, mismatch);
  }
  if (site == kRax) out_.load(site, frame_site());
  out_.load(kRax, at(site, offsetof(CallSite, continuation)));
  if (variant_.counts()) restart_running(0);
  out_.store(at(kRsp), kRax);
  out_.load_address(kShadowTop, at(kShadowTop, -kFrameBytes));
  store_shadow_top();
  out_.return_and_drop(exit.target);
}

void Sequence::continue_after_return() { restore_after_return(out_, 1, flags_dead_); }

void Sequence::look_up_target(ExitId exit) {
  CodeCache& cache = code_cache();
  const IndirectSite* site = cache.exits[exit].indirect;
  cache.exits[exit].patch = out_.here();
  out_.multiply(kRax, kScratch, IndirectSite::kMultiplier);
  out_.shift_right(kRax, IndirectSite::kShift);
  out_.bitwise_and(kRax, nearby(&site->byte_mask));
  out_.add(kRax, nearby(&site->table));
  HostCode compare = out_.here();
  out_.compare(kScratch, at(kRax, offsetof(IndirectSite::Entry, target)));
  out_.jump_if(kNotEqual, cache.stubs.here());

  cache.stubs.compare_constant(at(kRax, offsetof(IndirectSite::Entry, code)), 0);
  cache.stubs.load_address(kRax, at(kRax, sizeof(IndirectSite::Entry)));
  cache.stubs.jump_if(kNotEqual, compare);
  cache.stubs.jump(cache.exits[exit].stub);
}

void Sequence::leave_if_off_stack(BlockId block, Address target) {
  park_also(only(kShadowTop));
  load_shadow_top();
  out_.compare(kRsp, frame_stack_pointer());
  const ExitId exit = add_exit({.kind = ExitKind::kOffStack, .block = block, .target = target});
  out_.jump_if(kAbove, code_cache().exits[exit].stub);
}

HostCode Sequence::check_code(const Exit& stale) {
  const Block& block = code_cache().blocks[stale.block];
  HostCode stub = code_cache().exits[add_exit_keeping_flags(stale)].stub;
  // A check that faults for its alignment is made again, and then comes out in single bytes.
  const bool checks_alignment = (current_thread()->state.flags & kAlignmentCheckFlag) != 0;
  const std::size_t step =
      checks_alignment ? 1 : std::bit_floor(std::min<std::size_t>(block.length, 8));
  auto* copy = code_cache().allocate<std::uint8_t>(block.length);
  std::memcpy(copy, pointer_to<void>(block.address), block.length);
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
