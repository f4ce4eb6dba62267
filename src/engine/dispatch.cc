#include "engine/dispatch.h"

#include "engine/cpu_identity.h"
#include "engine/kernel/faults.h"
#include "engine/kernel/signals.h"
#include "engine/kernel/system_calls.h"
#include "engine/kernel/system_time.h"
#include "engine/kernel/threads.h"
#include "engine/regions/client_requests.h"
#include "engine/regions/regions.h"
#include "engine/runtime/engine_scope.h"
#include "engine/simulate/probes.h"
#include "engine/stacks/implied_calls.h"
#include "engine/stacks/landing.h"
#include "engine/translate/code_guards.h"
#include "engine/translate/linker.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {

extern "C" [[noreturn]] void callscope_resume_program();

namespace {

constexpr Address kSyscallBytes = 2;

void resume(Thread& thread, RegisterSet parked, const std::uint8_t* code) {
  thread.park(parked);
  thread.state.resume = code;
}

void leave_block(Thread& thread, BlockId id, EdgeId edge, Address pc) {
  const Block& block = code_cache().blocks[id];
  if (thread.variant.counts()) ++thread.counts.edges[edge];
  thread.charge(block.uncharged + block.weight);
  thread.pc = pc;
}

void leave_by_jump(Thread& thread, BlockId block, Address target) {
  leave_block(thread, block, code_cache().edge_at(block, 0, EdgeKind::kTransfer), target);
}

void leave_at_start(Thread& thread, BlockId block) {
  leave_block_early(thread, block, 0, code_cache().blocks[block].address);
}

// As if the block's last instruction had not begun.
void leave_before_last(Thread& thread, BlockId id) {
  const Block& block = code_cache().blocks[id];
  leave_block_early(thread, id, block.instruction_count - 1,
                    block.address + block.last_instruction_offset);
}

// The `syscall` was counted, and will be again when it is made.
void take_back_system_call(Thread& thread, const Exit& exit) {
  const std::uint16_t last = code_cache().blocks[exit.block].instruction_count - 1;
  --thread.counts.edges[exit.edge];
  ++thread.counts.edges[code_cache().edge_at(exit.block, last, EdgeKind::kEarlyExit)];
  thread.add_instructions(-1);
}

// Most system calls pass through without the engine's lock.
void on_system_call(Thread& thread, const Exit& exit) {
  shared::ThreadHeader& header = thread.counts.header;
  if (header.attention != 0) {
    const EngineScope scope(thread);
    leave_before_last(thread, exit.block);
    return enter_program(thread);
  }
  leave_block(thread, exit.block, exit.edge, exit.target);
  const std::uint32_t drains = header.drains;
  const SystemCallTimer timer(thread);
  header.settled = 1;
  const CallOutcome outcome = make_system_call(thread);
  header.settled = 0;
  if (outcome == CallOutcome::kReturned && header.attention == 0) {
    timer.count(exit.edge);
    return resume(thread, kAllParked, exit.continuation);
  }
  const EngineScope scope(thread);
  wait_while_held(thread);
  if (outcome == CallOutcome::kNotMade) {
    // What a dump has taken cannot be taken back.
    if (thread.variant.counts() && header.drains == drains) take_back_system_call(thread, exit);
    thread.pc = exit.target - kSyscallBytes;
  } else {
    timer.count(exit.edge);
  }
  enter_program(thread);
}

// The call has pushed a translated address.
void on_engine_call(Thread& thread, const CallSite& site, Address target) {
  *pointer_to<Address>(thread[kRsp]) = site.return_address;
  leave_by_jump(thread, site.block, target);
  imply_frame(thread, site, end_of(site.block), thread[kRsp], target);
}

// A jump that leaves for another stack, or that ends lazy binding, depends on more than its target.
bool needs_engine_each_time(const Exit& exit, Address target) {
  const Block& block = code_cache().blocks[exit.block];
  return block.traits.loaded_stack_pointer &&
         !same_function(block.function, locate(target).function);
}

// Returns whether the thread is settled.
bool on_indirect_branch(Thread& thread, ExitId id, Address target) {
  const Exit& exit = code_cache().exits[id];
  const bool ends_binding = exit.kind == ExitKind::kIndirectJump && is_in_resolver(thread);
  if (exit.kind == ExitKind::kIndirectCall) {
    link_indirect_call(id, target);
  } else if (!ends_binding && !needs_engine_each_time(exit, target)) {
    if (HostCode direct = bypass_stub(id, target)) {
      // The call is made again, without the stub's frame.
      unstash_flags(thread);
      --thread.state.shadow_top;
      resume(thread, kAllParked, direct);
      return false;
    }
    link_indirect_jump(id, target);
  } else {
    unstash_flags(thread);
    leave_by_jump(thread, exit.block, target);
    ends_binding ? leave_resolver(thread) : land(thread, exit.block, true);
    return true;
  }
  resume(thread, exit.parked, exit.patch);
  thread[kScratch] = target;
  return false;
}

// The return has been counted.
void on_bad_return(Thread& thread, const Exit& exit) {
  const Block& block = code_cache().blocks[exit.block];
  if (!read_program(thread[kRsp], thread.pc)) {
    thread.pc = block.address + block.last_instruction_offset;
    return raise_fault(thread, SIGSEGV, SEGV_MAPERR, thread[kRsp]);
  }
  thread[kRsp] += sizeof(Address) + exit.target;
  if (exit.is_disguised) count_implied_jump(thread, exit.block);
  const bool ends_stack =
      thread.shadow.frames(thread.state.shadow_top).size() == 1 && !exit.is_disguised;
  land(thread, exit.block, block.traits.loaded_stack_pointer || ends_stack);
}

// Returns whether the thread is settled. If not, it is ready to go on.
bool handle_exit(Thread& thread, ExitId id, std::uint64_t scratch) {
  CodeCache& cache = code_cache();
  const Exit& exit = cache.exits[id];
  switch (exit.kind) {
    case ExitKind::kBranch:
      resume(thread, exit.parked, link_branch(id));
      return false;
    case ExitKind::kCall:
      resume(thread, exit.parked, link_call(id));
      thread[kScratch] = scratch;
      return false;
    case ExitKind::kIndirectJump:
    case ExitKind::kIndirectCall:
      return on_indirect_branch(thread, id, scratch);
    case ExitKind::kOffStack:
      leave_by_jump(thread, exit.block, exit.target);
      land(thread, exit.block, cache.blocks[exit.block].traits.loaded_stack_pointer);
      return true;
    case ExitKind::kBadReturn:
      on_bad_return(thread, exit);
      return true;
    case ExitKind::kReturn:
      land_after_return(thread, *thread.state.shadow_top[1].site);
      return true;
    case ExitKind::kPoll:
      leave_at_start(thread, exit.block);
      return true;
    case ExitKind::kCpuid:
      leave_block(thread, exit.block, exit.edge, exit.target);
      answer_cpuid(thread);
      if (thread.counts.header.attention != 0) return true;  // The code after it may have changed.
      resume(thread, kAllParked, exit.continuation);
      return false;
    case ExitKind::kClientRequest:
      leave_block(thread, exit.block, exit.edge, exit.target);
      answer_client_request(thread);
      return true;
    case ExitKind::kEngineCall:
      on_engine_call(thread, *pointer_to<CallSite>(scratch), exit.target);
      return true;
    case ExitKind::kEngineTailCall:
      leave_block(thread, exit.block, exit.edge, exit.target);
      resolve_frames(thread);
      imply_call(thread, thread.context(), end_of(exit.block), exit.target, exit.style);
      return true;
    case ExitKind::kBadCode:
      leave_at_start(thread, exit.block);
      if (!raise_for_bad_code(thread)) cache.discard_run(cache.blocks[exit.block].run);
      return true;
    case ExitKind::kStale:
      leave_at_start(thread, exit.block);
      thread.state.heat == 0 ? guard_if_hot(thread, thread.pc)
                             : cache.discard_run(cache.blocks[exit.block].run);
      return true;
    case ExitKind::kStaleCall:
      thread[kRsp] += sizeof(Address);
      take_back_indirect_call(thread, pointer_to<CallSite>(scratch)->block);
      leave_before_last(thread, pointer_to<CallSite>(scratch)->block);
      cache.discard_run(cache.blocks[exit.block].run);
      return true;
    default:
      return settle_after_fault(thread);
  }
}

void attend(Thread& thread) {
  while (const std::uint32_t reasons = thread.counts.header.attention.exchange(0)) {
    if ((reasons & shared::kSessionClosed) != 0) detach_counters(thread);
    wait_while_stopped(thread);
    wait_while_held(thread);
    deliver_signals(thread);
  }
}

}  // namespace

extern "C" void callscope_dispatch(Thread& thread) {
  const ExitId id = thread.state.exit;
  const Exit& exit = code_cache().exits[id];
  const std::uint64_t scratch = thread[kScratch];
  if (exit.kind != ExitKind::kFault) thread.unpark(exit.parked);
  if (exit.kind == ExitKind::kSystemCall) return on_system_call(thread, exit);
  const EngineScope scope(thread);
  if (handle_exit(thread, id, scratch)) enter_program(thread);
}

void leave_block_early(Thread& thread, BlockId block, std::uint16_t index, Address pc) {
  CodeCache& cache = code_cache();
  if (thread.variant.counts()) {
    ++thread.counts.edges[cache.edge_at(block, index, EdgeKind::kEarlyExit)];
  }
  thread.charge(cache.blocks[block].uncharged + cache.weight_before(block, index));
  thread.pc = pc;
}

void take_back_indirect_call(Thread& thread, BlockId id) {
  if (!thread.variant.counts() || !thread.variant.simulates()) return;
  const Block& block = code_cache().blocks[id];
  thread.counts.event(thread.context(), shared::kIndirectBranch) -=
      code_cache().fixed_events[block.first_fixed_events + block.instruction_count - 1].is_indirect;
}

void enter_program(Thread& thread) {
  thread.counts.header.settled.store(0, std::memory_order_relaxed);
  fire_exit_triggers(thread);
  attend(thread);
  if (thread.signals.blocks_faults) lift_guards();
  choose_variant(thread);
  const BlockId id = block_for(thread.pc, thread.variant);
  Block& block = code_cache().blocks[id];
  if (thread.variant.counts()) {
    if (block.entry_edge == 0) block.entry_edge = log_edge({kNone, id, 0, EdgeKind::kTransfer});
    ++thread.counts.edges[block.entry_edge];
  }
  thread.state.running = idle_running() - block.uncharged;
  thread.state.shadow_top = thread.shadow.make_room(thread.state.shadow_top);
  thread.arm_shadow_limit();
  resume(thread, block.parked, block.skips_first_line ? entry_with_first_line(id) : block.code);
}

void run_program(Thread& thread, bool begins_stack) {
  {
    const EngineScope scope(thread);
    if (begins_stack) begin_stack(thread);
    enter_program(thread);
  }
  callscope_resume_program();
}

}  // namespace callscope::engine
