#include "engine/kernel/signals.h"

#include <ucontext.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "engine/kernel/faults.h"
#include "engine/kernel/signal_frame.h"
#include "engine/kernel/threads.h"
#include "engine/runtime/engine_scope.h"
#include "engine/stacks/landing.h"
#include "engine/translate/code_cache.h"
#include "engine/translate/code_guards.h"

namespace callscope::engine {

extern "C" {
void callscope_enter_engine();
void callscope_signal_entry();
void callscope_signal_return();
void callscope_program_call_instruction();
void callscope_program_call_abandoned();
void callscope_copy_instruction();
void callscope_load_instruction();
void callscope_copy_stopped();
}

namespace {

constexpr std::uint64_t kHasRestorer = 0x0400'0000;
constexpr std::uint64_t kExposeTagBits = 0x800;
constexpr std::uint64_t kKnownFlags = SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK |
                                      SA_RESTART | SA_NODEFER | SA_RESETHAND | kHasRestorer |
                                      kExposeTagBits;

constexpr SignalSet kUnblockable = signal_bit(SIGKILL) | signal_bit(SIGSTOP);
constexpr SignalSet kMemoryFaults = signal_bit(SIGSEGV) | signal_bit(SIGBUS);
constexpr SignalSet kFaults =
    kMemoryFaults | signal_bit(SIGILL) | signal_bit(SIGFPE) | signal_bit(SIGTRAP);
// The usual ways to die. Catching them lets every thread settle its counts first.
constexpr SignalSet kUsualEndings = signal_bit(SIGHUP) | signal_bit(SIGINT) | signal_bit(SIGQUIT) |
                                    signal_bit(SIGTERM) | signal_bit(SIGABRT) |
                                    signal_bit(SIGPIPE) | signal_bit(SIGALRM);
constexpr SignalSet kSurvivable = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) |
                                  signal_bit(SIGWINCH) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) |
                                  signal_bit(SIGTTOU);

SignalSet exchange_mask(SignalSet mask) {
  SignalSet before = 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
  return before;
}

void hold(SignalState& signals, SignalSet program_mask) {
  if (signals.is_holding) return;
  signals.is_holding = true;
  signals.program_mask = program_mask;
}

// A fault goes first, because it belongs to the instruction at which the thread stands.
void enqueue(Thread& thread, const CaughtSignal& signal) {
  SignalState& signals = thread.signals;
  if (signals.caught_count == static_cast<int>(signals.caught.size())) return;
  int place = signals.caught_count++;
  for (; signal.is_fault && place > 0; --place) signals.caught[place] = signals.caught[place - 1];
  signals.caught[place] = signal;
  thread.counts.header.interrupt(shared::kSignalWaiting);
}

CaughtSignal dequeue(SignalState& signals) {
  const CaughtSignal first = signals.caught[0];
  std::shift_left(signals.caught.begin(), signals.caught.begin() + signals.caught_count--, 1);
  return first;
}

// This runs with the program's `fs`, and perhaps in the middle of the engine.
extern "C" void callscope_catch_signal(int number, siginfo_t* info, ucontext_t* context) {
  // Not through `gs`, which may be the program's for one instruction.
  auto& thread =
      *pointer_to<Thread>(as_word(context->uc_stack.ss_sp) - offsetof(Thread, signal_stack));
  greg_t* registers = context->uc_mcontext.gregs;
  const auto pc = static_cast<Address>(registers[REG_RIP]);
  const auto go_to = [&](void (*code)()) { registers[REG_RIP] = reinterpret_cast<greg_t>(code); };
  const bool is_fault = (signal_bit(number) & kFaults) != 0 && info->si_code > 0;
  if (is_fault) {
    point_gs_at(thread);
    if (pc == as_word(&callscope_copy_instruction) || pc == as_word(&callscope_load_instruction))
      return go_to(callscope_copy_stopped);
    if (number == SIGTRAP && info->si_code == TRAP_TRACE)
      fail("counting does not support the trap flag");
    if (!code_cache().holds(pointer_to<std::uint8_t>(pc - 1))) {
      fail("the engine crashed; the program may have overwritten its memory");
    }
    thread.signals.fault_pc = pointer_to<std::uint8_t>(pc);
    thread.state.exit = kFaultExit;
    go_to(callscope_enter_engine);
  } else if (pc >= as_word(&callscope_program_call) &&
             pc <= as_word(&callscope_program_call_instruction)) {
    go_to(callscope_program_call_abandoned);
  }
  learn_frame_layout(*context);
  auto& mask = reinterpret_cast<SignalSet&>(context->uc_sigmask);
  hold(thread.signals, mask);
  mask |= ~kFaults;
  enqueue(thread, {*info, is_fault, static_cast<std::uint64_t>(registers[REG_ERR]),
                   static_cast<std::uint64_t>(registers[REG_TRAPNO]),
                   static_cast<Address>(registers[REG_CR2])});
}

void set_real_action(int number, const SignalAction& action) {
  system_call(SYS_rt_sigaction, number, &action, nullptr, sizeof(SignalSet));
}

bool needs_real_handler(const ThreadGroup& group, int number) {
  const Address handler = group.actions[number].handler;
  // The kernel spares the first process of a namespace only while it has no handler.
  const bool ends_process =
      handler == kDefaultAction && (signal_bit(number) & kUsualEndings) != 0 && group.pid != 1;
  return handler > kIgnore || ends_process || (signal_bit(number) & kFaults) != 0;
}

void install(const ThreadGroup& group, int number) {
  const SignalAction& action = group.actions[number];
  if (!needs_real_handler(group, number)) return set_real_action(number, action);
  std::uint64_t flags = action.flags & (SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT);
  if (action.handler <= kIgnore) flags |= SA_RESTART;
  set_real_action(number,
                  {as_word(&callscope_signal_entry), flags | SA_SIGINFO | SA_ONSTACK | kHasRestorer,
                   as_word(&callscope_signal_return), ~SignalSet{0}});
}

void send_to_self(const siginfo_t& info) {
  system_call(SYS_rt_tgsigqueueinfo, system_call(SYS_getpid), system_call(SYS_gettid),
              info.si_signo, &info);
}

[[noreturn]] void die_of(Thread& thread, const siginfo_t& info) {
  finish_process(thread);
  // A child that borrows the address space must leave the lock to its parent.
  std::optional<EngineUnlocked> unlocked;
  if (!thread.group->owns_address_space) unlocked.emplace();
  set_real_action(info.si_signo, {});
  exchange_mask(~signal_bit(info.si_signo));
  send_to_self(info);
  for (;;) system_call(SYS_exit_group, 128 + info.si_signo);
}

void start_handler(Thread& thread, const CaughtSignal& signal, SignalSet blocked) {
  const int number = signal.info.si_signo;
  SignalAction& action = thread.group->actions[number];
  const Address pc = thread.pc;
  const Address stack_pointer = thread[kRsp];
  const auto push_frame = [&] { return push_signal_frame(thread, signal, action); };
  if ((action.flags & kHasRestorer) == 0 || !(push_frame() || (lift_guards() && push_frame()))) {
    if (number == SIGSEGV) die_of(thread, signal.info);
    return raise_fault(thread, SIGSEGV, SI_KERNEL, 0);
  }
  enter_signal_handler(thread, pc, stack_pointer, action.restorer);
  thread.signals.program_mask =
      blocked | action.mask | ((action.flags & SA_NODEFER) != 0 ? 0 : signal_bit(number));
  if ((action.flags & SA_RESETHAND) != 0) {
    action.handler = kDefaultAction;
    install(*thread.group, number);
  }
}

}  // namespace

void adopt_signal_state(Thread& thread) {
  ThreadGroup& group = *thread.group;
  SignalSet mask = 0;
  system_call(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask, sizeof mask);
  thread.signals.blocks_faults = (mask & signal_bit(SIGSEGV)) != 0;
  for (int number = 1; number <= kLastSignal; ++number) {
    system_call(SYS_rt_sigaction, number, nullptr, &group.actions[number], sizeof(SignalSet));
    if (needs_real_handler(group, number)) install(group, number);
  }
}

void reset_signal_handlers(ThreadGroup& group) {
  for (int number = 1; number <= kLastSignal; ++number) {
    SignalAction& action = group.actions[number];
    action = {action.handler == kIgnore ? kIgnore : kDefaultAction, 0, 0, 0};
    if (needs_real_handler(group, number)) install(group, number);
  }
}

void expose_ignored_signals(ThreadGroup& group, bool exposed) {
  for (int number = 1; number <= kLastSignal; ++number) {
    if (group.actions[number].handler != kIgnore) continue;
    exposed ? set_real_action(number, group.actions[number]) : install(group, number);
  }
}

void install_signal_stack(Thread& thread) {
  const stack_t stack{thread.signal_stack.data(), 0, thread.signal_stack.size()};
  system_call(SYS_sigaltstack, &stack, nullptr);
}

// The engine's checked copies need memory faults to stay open.
std::optional<SignalSet> block_signals(Thread& thread) {
  const SignalSet before = exchange_mask(~kMemoryFaults);
  return thread.signals.is_holding ? std::nullopt : std::optional(before);
}

void block_all_signals() { exchange_mask(~SignalSet{0}); }

void set_signal_mask(Thread& thread, SignalSet mask) {
  note_faults_blocked(thread, (mask & signal_bit(SIGSEGV)) != 0);
  exchange_mask(mask);
}

// The argument is safe to read only once the kernel has, and if that has not overwritten it.
long change_signal_mask(Thread& thread, const SystemCall& call) {
  const long result = pass_to_kernel(call);
  if (call[1] == 0 || result == kRestart) return result;
  SignalSet given = 0;
  const auto how = static_cast<int>(call[0]);
  if (result != 0 || call[1] == call[2] || !read_program(call[1], given)) {
    note_faults_blocked(thread, true);
  } else if ((given & signal_bit(SIGSEGV)) != 0) {
    note_faults_blocked(thread, how != SIG_UNBLOCK);
  } else if (how == SIG_SETMASK) {
    note_faults_blocked(thread, false);
  }
  return result;
}

void queue_fault(Thread& thread, const CaughtSignal& fault) {
  if (const auto mask = block_signals(thread)) hold(thread.signals, *mask);
  enqueue(thread, fault);
}

void forget_fault(Thread& thread) { dequeue(thread.signals); }

void deliver_signals(Thread& thread) {
  SignalState& signals = thread.signals;
  if (!signals.is_holding) return;
  if ((signals.program_mask & kMemoryFaults) != 0) exchange_mask(~kMemoryFaults);
  std::vector<siginfo_t> for_the_kernel;
  while (signals.caught_count > 0) {
    const CaughtSignal signal = dequeue(signals);
    const SignalSet bit = signal_bit(signal.info.si_signo);
    const Address handler = thread.group->actions[signal.info.si_signo].handler;
    const SignalSet blocked =
        std::exchange(signals.waiting_mask, std::nullopt).value_or(signals.program_mask);
    if ((blocked & bit) == 0 && handler > kIgnore) {
      start_handler(thread, signal, blocked);
    } else if (signal.is_fault ||
               ((blocked & bit) == 0 && handler == kDefaultAction && (bit & kSurvivable) == 0)) {
      die_of(thread, signal.info);
    } else if (handler != kIgnore) {
      for_the_kernel.push_back(signal.info);
    }
  }
  const SignalSet mask = signals.program_mask;
  signals.is_holding = false;
  set_signal_mask(thread, mask);
  for (const siginfo_t& info : for_the_kernel) send_to_self(info);
}

long change_signal_action(Thread& thread, int number, Address action, Address old_action,
                          std::uint64_t mask_bytes) {
  if (mask_bytes != sizeof(SignalSet)) return -EINVAL;
  SignalAction wanted{};
  if (action != 0 && !read_program(action, wanted)) return -EFAULT;
  if (number < 1 || number > kLastSignal ||
      (action != 0 && (signal_bit(number) & kUnblockable) != 0))
    return -EINVAL;
  SignalAction& current = thread.group->actions[number];
  const SignalAction before = current;
  if (action != 0) {
    current = {wanted.handler, wanted.flags & kKnownFlags, wanted.restorer,
               wanted.mask & ~kUnblockable};
    install(*thread.group, number);
  }
  return old_action == 0 || write_program(old_action, before) ? 0 : -EFAULT;
}

bool return_from_signal(Thread& thread) {
  const std::optional<SignalSet> before = block_signals(thread);
  if (!before) return false;
  const Address frame = thread[kRsp];
  const std::optional<SignalSet> mask = pop_signal_frame(thread);
  if (mask) leave_signal_handler(thread, frame);
  set_signal_mask(thread, mask.value_or(*before));
  if (!mask) raise_fault(thread, SIGSEGV, SI_KERNEL, 0);
  return true;
}

}  // namespace callscope::engine
