// The members of Sequence that keep the shadow stack and the contexts.
#include <cstddef>

#include "engine/simulate/probes.h"
#include "engine/stacks/context_tree.h"
#include "engine/translate/sequences.h"
#include "engine/translate/thread_operands.h"

namespace callscope::engine {

extern "C" void callscope_enter_engine();
extern "C" void callscope_context_miss();

namespace {

constexpr std::int64_t kFrameBytes = sizeof(Frame);
constexpr std::int32_t kMostDroppedBytes = 256;

// The tables have entries of 16 bytes, and their indexes are doubled.
Memory in_context_cache(std::size_t member) {
  return in_table(offsetof(Thread, context_cache) + member, kRunning, 3);
}
Memory in_node_counts(std::size_t member, Register index = kScratch) {
  return in_table(offsetof(Thread, counts.nodes) + member, index, 3);
}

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

// With the key in the scratch register, leaves the doubled node there, and the running register
// indexing the cache.
void Sequence::look_up_context() {
  CodeCache& cache = code_cache();
  Assembler& stubs = cache.stubs;
  const Memory known_key = in_context_cache(offsetof(ContextCacheEntry, key));
  HostCode retry = out_.here();
  out_.move(kRunning, kScratch, Width::k32);
  out_.and_constant(kRunning, 2 * kContextCacheEntries - 1);
  out_.compare(kScratch, known_key);
  out_.jump_if(kNotEqual, stubs.here());

  stubs.flip_bits(kRunning, 2);
  stubs.compare(kScratch, known_key);
  stubs.jump_if(kEqual, out_.here());
  // A call lets the processor predict the way back.
  stubs.move(kRunning, kRsp);
  stubs.load(kRsp, in_thread(offsetof(Thread, state.engine_stack)));
  stubs.call(cache.context_miss);
  stubs.move(kRsp, kRunning);
  stubs.jump(retry);

  out_.load(kScratch, in_context_cache(offsetof(ContextCacheEntry, doubled_node)), Width::k32);
}

// After look_up_context(), which adds `mark` to the node of a twin.
void Sequence::enter_context(std::uint32_t mark) {
  out_.load(kRunning, in_context_cache(offsetof(ContextCacheEntry, doubled_context)), Width::k32);
  out_.store(frame_context(), kRunning, Width::k32);
  out_.store(in_thread(offsetof(Thread, counts.header.last_context)), kRunning, Width::k32);
  out_.increment(
      in_node_counts(offsetof(shared::NodeCounts, calls) - mark * sizeof(std::uint64_t)));
  store_shadow_top();
}

void Sequence::enter_block_or_twin(BlockId block, BlockId twin) {
  const auto enter = [](Sequence& sequence, BlockId callee, std::uint32_t mark) {
    sequence.enter_context(mark);
    sequence.restart_running(uncharged_at(callee));
    sequence.enter_callee(callee);
  };
  look_up_context();
  if (twin != kNone) {
    Sequence aside(parked_, flags_dead_, code_cache().side_paths, flags_);
    out_.test_low_byte(kScratch, kTwinMark);
    out_.jump_if(kNotEqual, aside.out_.here());
    enter(aside, twin, kTwinMark);
  }
  enter(*this, block, 0);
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

// Leaves the key in the scratch register, and the CallSite in the running one.
void Sequence::push_counted_frame() {
  load_shadow_top();
  gather_running(0);
  out_.add(kRunning, at(kScratch, offsetof(CallSite, weight)));
  out_.store(frame_site(1), kScratch);
  out_.store(frame_stack_pointer(1), kRsp);
  charge_context();
  out_.load(kRunning, frame_site(1));
  out_.load_address(kShadowTop, at(kShadowTop, kFrameBytes));
  out_.add(kScratch, at(kRunning, offsetof(CallSite, context_key)));
}

// One copy for all functions stays in the processor's caches, which outweighs the extra call. It
// returns with the program's return address in the scratch register.
HostCode Sequence::shared_call_routine() {
  CodeCache& cache = code_cache();
  if (cache.count_call != nullptr) return cache.count_call;
  Assembler& out = cache.side_paths;
  out.align(kCacheLineBytes);
  cache.count_call = out.here();
  Sequence routine(kAllParked, true, out);
  routine.push_counted_frame();
  routine.look_up_context();
  routine.enter_context(0);
  routine.restart_running(0);
  out.load(kScratch, frame_site());
  out.load(kScratch, at(kScratch, offsetof(CallSite, return_address)));
  out.return_and_drop(0);
  return cache.count_call;
}

// The call site has put its CallSite in the scratch register, and a translated address on the
// stack.
void Sequence::enter_call(BlockId block, BlockId twin) {
  protect_flags();
  if (!variant_.counts()) {
    push_frame();
    return enter_callee(block);
  }
  if (twin != kNone || variant_.simulates()) {
    push_counted_frame();
    out_.load(kRunning, at(kRunning, offsetof(CallSite, return_address)));
    out_.store(at(kRsp), kRunning);
    return enter_block_or_twin(block, twin);
  }
  // This call reuses the slot of the program's, since nothing may be written below it.
  out_.load_address(kRsp, at(kRsp, sizeof(Address)));
  out_.call(shared_call_routine());
  out_.push(kScratch);
  if (uncharged_at(block) != 0) restart_running(uncharged_at(block));
  enter_callee(block);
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
  enter_block_or_twin(block, twin);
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

// This changes the flags, as a call through a PLT does when it is bound lazily.
void Sequence::check_binding(const Exit& call, Address slot, Address target) {
  CodeCache& cache = code_cache();
  const Block& block = cache.blocks[call.block];
  const bool is_near = out_.reaches(slot);
  if (!is_near) out_.move_constant(kScratch, slot);
  cache.mark({.block = call.block,
              .index = static_cast<std::uint16_t>(block.instruction_count - 1),
              .offset_in_block = block.last_instruction_offset,
              .parked = parked_,
              .borrowed = kNoRegister,
              .kind = FaultKind::kBindingCheck});
  out_.load(kScratch, is_near ? nearby(pointer_to<void>(slot)) : at(kScratch));
  out_.compare(kScratch, nearby(constant(target)));
  out_.jump_if(kNotEqual, cache.stubs.here());
  cache.stubs.load_address(kScratch, nearby(call.call));
  cache.stubs.jump(call.linked);
}

void Sequence::leave_if_off_stack(BlockId block, Address target) {
  protect_flags();
  park_also(only(kShadowTop));
  load_shadow_top();
  out_.compare(kRsp, frame_stack_pointer());
  const ExitId exit = add_exit({.kind = ExitKind::kOffStack, .block = block, .target = target});
  out_.jump_if(kAbove, code_cache().exits[exit].stub);
}

}  // namespace callscope::engine
