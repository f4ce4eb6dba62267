#include <linux/sched.h>

#include <cerrno>
#include <mutex>

#include "engine/dispatch.h"
#include "engine/kernel/exec.h"
#include "engine/kernel/signals.h"
#include "engine/kernel/threads.h"
#include "engine/runtime/engine_scope.h"
#include "engine/runtime/session.h"
#include "engine/stacks/context_tree.h"
#include "engine/stacks/landing.h"

namespace callscope::engine {

extern "C" long callscope_clone(std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                                std::uint64_t, long number, Thread* child);

namespace {

// Any of the four calls, in the terms of clone3.
class CloneRequest {
 public:
  // Returns an error as the kernel would, or zero.
  long read(const SystemCall& call) {
    is_clone3_ = call.number == SYS_clone3;
    if (is_clone3_) {
      if (call[1] < CLONE_ARGS_SIZE_VER0) return -EINVAL;
      size_ = std::min<std::size_t>(call[1], sizeof arguments_);
      if (!copy_checked(&arguments_, pointer_to<void>(call[0]), size_)) return -EFAULT;
      if ((arguments_.stack == 0) != (arguments_.stack_size == 0)) return -EINVAL;
    } else if (call.number == SYS_clone) {
      arguments_.flags = static_cast<std::uint32_t>(call[0]);
      arguments_.stack = call[1];
      arguments_.parent_tid = call[2];
      arguments_.child_tid = call[3];
      arguments_.tls = call[4];
    } else {
      arguments_.flags = SIGCHLD | (call.number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0);
    }
    return 0;
  }

  [[nodiscard]] bool has(std::uint64_t flag) const { return (arguments_.flags & flag) != 0; }
  [[nodiscard]] Address stack_top() const { return arguments_.stack + arguments_.stack_size; }

  // The engine gives the child its stack pointer and thread pointer itself.
  void apply_to(Thread& child) const {
    child[kRax] = 0;
    if (stack_top() != 0) child[kRsp] = stack_top();
    if (has(CLONE_SETTLS)) child.program_fs = arguments_.tls;
  }

  // Without `child`, the new process goes on from here on a copy of the engine's stack.
  long make(Thread* child) const {
    clone_args real = arguments_;
    real.flags &= ~std::uint64_t{CLONE_SETTLS};
    real.stack = child == nullptr ? 0 : as_word(child->engine_stack.data());
    real.stack_size = child == nullptr ? 0 : child->engine_stack.size();
    const SystemCall call = is_clone3_ ? SystemCall{SYS_clone3, {as_word(&real), size_}}
                                       : SystemCall{SYS_clone,
                                                    {real.flags, real.stack + real.stack_size,
                                                     real.parent_tid, real.child_tid}};
    return child == nullptr
               ? call_kernel(call)
               : callscope_clone(call[0], call[1], call[2], call[3], 0, call.number, child);
  }

 private:
  clone_args arguments_{};
  std::size_t size_ = 0;
  bool is_clone3_ = false;
};

// The child keeps the translations, the contexts and its stack, and counts from zero.
void become_forked_child(Thread& thread, const CloneRequest& request, shared::SlotId log) {
  for (Thread* other = first_thread(); other != nullptr; other = other->next) {
    if (other == &thread) continue;
    if (other->slot != kNone) map_counters(*other, kNone);
    other->slot = kNone;
    other->in_use = false;
  }
  ThreadGroup& group = *thread.group;
  group.owns_address_space = true;
  group.is_traced = false;
  group.stopping = 0;
  group.live_threads = 1;
  group.started_threads = 0;
  continue_in_log(log);
  attach_counters(thread, log == kNone ? kNone : claim_slot(), log);
  become_current_thread(thread);
  thread.counts.header.interrupt(shared::kCodeChanged);
  request.apply_to(thread);
  if (request.has(CLONE_CLEAR_SIGHAND)) reset_signal_handlers(group);
}

long fork_process(Thread& thread, const CloneRequest& request) {
  const EngineScope scope(thread);
  const shared::SlotId log = prepare_child_log();
  long result = 0;
  {
    const std::lock_guard tree_unchanged(context_tree_lock());
    result = request.make(nullptr);
  }
  if (result == 0) {
    become_forked_child(thread, request, log);
    if (request.stack_top() != 0) begin_stack(thread);
  } else if (failed(result)) {
    set_slot_state(log, shared::SlotState::kLogDone);
  }
  return result;
}

ThreadGroup& group_for_child(const Thread& parent, const CloneRequest& request) {
  if (request.has(CLONE_THREAD)) return *parent.group;
  auto* group = new ThreadGroup;
  group->owns_address_space = false;
  group->actions = parent.group->actions;
  return *group;
}

Thread& prepare_child(Thread& parent, const CloneRequest& request, SignalSet mask) {
  const EngineScope scope(parent);
  wait_while_stopped(parent);
  code_cache().share_between_threads();
  share_context_tree();
  Thread& child = acquire_thread(group_for_child(parent, request));
  attach_counters(child, log_slot() == kNone ? kNone : claim_slot(), log_slot());
  child.state.registers = parent.state.registers;
  child.state.vectors = parent.state.vectors;
  child.state.flags = parent.state.flags;
  child.extended_state = parent.extended_state;
  child.program_fs = parent.program_fs;
  child.state.program_gs = parent.state.program_gs;
  child.pc = parent.pc;
  child.start = {mask, request.stack_top() != 0, request.has(CLONE_CLEAR_SIGHAND)};
  request.apply_to(child);
  if (request.has(CLONE_VFORK)) child.signals.alternate_stack = parent.signals.alternate_stack;
  if (request.stack_top() == 0) {
    child.variant = parent.variant;
    child.regions = parent.regions;
    child.state.shadow_top = child.shadow.assign(parent.shadow.frames(parent.state.shadow_top));
  }
  return child;
}

long clone_in_address_space(Thread& parent, const CloneRequest& request, SignalSet mask) {
  Thread& child = prepare_child(parent, request, mask);
  const long result = request.make(&child);
  if (failed(result) || (request.has(CLONE_VFORK) && !request.has(CLONE_THREAD))) {
    // The child never began, or has left the address space.
    const EngineScope scope(parent);
    detach_counters(child);
    forget_exec_call(child);
    if (--child.group->live_threads == 0) delete child.group;
    child.in_use = false;
  }
  return result;
}

}  // namespace

extern "C" [[noreturn]] void callscope_start_thread(Thread& thread) {
  become_current_thread(thread);
  install_signal_stack(thread);
  if (thread.start.resets_handlers) reset_signal_handlers(*thread.group);
  load_program_state(thread);
  set_signal_mask(thread, thread.start.mask);
  run_program(thread, thread.start.has_own_stack);
}

long clone_thread(Thread& thread, const SystemCall& call) {
  const std::optional<SignalSet> mask = block_signals(thread);
  if (!mask) return kRestart;
  CloneRequest request;
  long result = request.read(call);
  if (result == 0) {
    result = request.has(CLONE_VM) ? clone_in_address_space(thread, request, *mask)
                                   : fork_process(thread, request);
  }
  set_signal_mask(thread, *mask);
  return result;
}

}  // namespace callscope::engine
