#include "engine/kernel/system_calls.h"

#include <asm/prctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

#include <cerrno>

#include "engine/kernel/exec.h"
#include "engine/kernel/kernel_writes.h"
#include "engine/kernel/memory_calls.h"
#include "engine/kernel/repeatable.h"
#include "engine/kernel/self_view.h"
#include "engine/kernel/signal_frame.h"
#include "engine/kernel/signals.h"
#include "engine/kernel/threads.h"
#include "engine/runtime/engine_scope.h"
#include "engine/runtime/memory.h"
#include "engine/translate/code_guards.h"

namespace callscope::engine {

namespace {

// A signal that interrupts one of these runs its handler with the call's own mask.
long wait_with_mask(Thread& thread, const SystemCall& call, Address mask,
                    bool is_indirect = false) {
  const long result = pass_to_kernel(call);
  SignalSet waiting = 0;
  if (result == -EINTR && thread.signals.is_holding && mask != 0 &&
      (!is_indirect || (read_program(mask, mask) && mask != 0)) && read_program(mask, waiting)) {
    thread.signals.waiting_mask = waiting;
  }
  return result;
}

long control_architecture(Thread& thread, const SystemCall& call) {
  constexpr std::uint64_t kShadowStackCalls = 0x5000;  // A hardware shadow stack would see ours.
  constexpr Address kAddressLimit = (Address{1} << 47) - kPageBytes;
  if (call[0] == ARCH_GET_GS) return write_program(call[1], thread.state.program_gs) ? 0 : -EFAULT;
  if (call[0] == ARCH_SET_GS) {
    if (call[1] >= kAddressLimit) return -EPERM;
    thread.state.program_gs = call[1];
    return 0;
  }
  return (call[0] & ~std::uint64_t{0xf}) == kShadowStackCalls ? -EINVAL : pass_to_kernel(call);
}

long route(Thread& thread, SystemCall& call) {
  switch (call.number) {
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_mremap:
    case SYS_shmat:
    case SYS_brk:
      return change_memory(thread, call);
    case SYS_rt_sigaction: {
      const EngineScope scope(thread);
      return change_signal_action(thread, static_cast<int>(call[0]), call[1], call[2], call[3]);
    }
    case SYS_rt_sigprocmask:
      return change_signal_mask(thread, call);
    case SYS_sigaltstack: {
      const EngineScope scope(thread);
      return change_alternate_stack(thread, call[0], call[1]);
    }
    case SYS_rt_sigsuspend:
      return wait_with_mask(thread, call, call[0]);
    case SYS_ppoll:
      return wait_with_mask(thread, call, call[3]);
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
    case SYS_io_uring_enter:
      return wait_with_mask(thread, call, call[4],
                            call.number == SYS_io_uring_enter && call[5] != sizeof(SignalSet));
    case SYS_pselect6:
    case SYS_io_pgetevents:
      return wait_with_mask(thread, call, call[5], true);
    case SYS_fork:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
      return clone_thread(thread, call);
    case SYS_execve:
    case SYS_execveat:
      return execute(thread, call);
    case SYS_exit:
    case SYS_exit_group:
      return exit_thread(thread, call);
    case SYS_getrandom:
    case SYS_read:
    case SYS_pread64:
      return settings().is_repeatable ? read_repeatably(thread, call) : pass_to_kernel(call);
    case SYS_arch_prctl:
      return control_architecture(thread, call);
    case SYS_rseq:  // The kernel would look for the program's addresses in the code cache.
      return -ENOSYS;
    case SYS_prctl: {
      const long result = pass_to_kernel(call);
      if (call[0] == PR_SET_NAME) note_thread_name(thread);
      return result;
    }
    case SYS_ptrace:
      if (call[0] == PTRACE_TRACEME) thread.group->is_traced = true;
      return pass_to_kernel(call);
    default:
      return pass_with_own_view(thread, call);
  }
}

}  // namespace

long pass_to_kernel(const SystemCall& call) {
  return callscope_program_call(call[0], call[1], call[2], call[3], call[4], call[5], call.number);
}

long call_kernel(const SystemCall& call) {
  return system_call(call.number, call[0], call[1], call[2], call[3], call[4], call[5]);
}

CallOutcome make_system_call(Thread& thread) {
  if (thread.counts.header.attention != 0) return CallOutcome::kNotMade;
  SystemCall call{
      static_cast<int>(thread[kRax]),
      {thread[kRdi], thread[kRsi], thread[kRdx], thread[kR10], thread[kR8], thread[kR9]}};
  thread[kRcx] = thread.pc;
  thread[kR11] = thread.state.flags;
  if (call.number == SYS_rt_sigreturn) {
    const EngineScope scope(thread);
    return return_from_signal(thread) ? CallOutcome::kJumped : CallOutcome::kNotMade;
  }
  lift_guards_before(thread, call);
  const long result = route(thread, call);
  if (result == -EFAULT && may_have_guards()) {
    const EngineScope scope(thread);
    if (lift_guards()) return CallOutcome::kNotMade;
  }
  if (result == kRestart) return CallOutcome::kNotMade;
  thread[kRax] = result;
  return CallOutcome::kReturned;
}

}  // namespace callscope::engine
