#include "engine/kernel/signal_frame.h"

#include <cerrno>
#include <cstring>

#include "engine/runtime/engine_scope.h"
#include "engine/runtime/memory.h"

namespace callscope::engine {
namespace {

struct KernelContext {
  std::uint64_t flags;
  Address link;
  AlternateStack stack;
  mcontext_t machine;
  SignalSet mask;
};

struct SignalFrame {
  Address return_address;
  KernelContext context;
  siginfo_t info;
};

// The start of what `xsave` writes.
struct ExtendedState {
  std::array<std::byte, 24> x87_control;
  std::uint32_t mxcsr;
  std::uint32_t mxcsr_mask;
  std::array<std::byte, 128> x87_registers;
  decltype(MachineState::vectors) vectors;
  std::array<std::byte, 48> reserved;
  ExtendedStateLayout layout;
  std::array<std::byte, 24> padding;
  std::uint64_t components_in_use;
  std::array<std::uint64_t, 7> header_rest;
};
static_assert(sizeof(ExtendedState) == 576 && offsetof(ExtendedState, layout) == 464);

constexpr std::uint32_t kLayoutMagic = 0x4650'5853;
constexpr std::uint32_t kEndMagic = 0x4650'5845;
constexpr std::uint64_t kLegacyComponents = 3;
constexpr std::uint64_t kSseComponent = 2;
constexpr std::size_t kLegacyBytes = 512;
constexpr std::uint64_t kContextFlags = 7;  // Extended state is present, and so is `ss`.
constexpr greg_t kUserSegments = 0x002b'0000'0000'0033;
constexpr std::uint64_t kRestorableFlags = 0x40cd5;
constexpr std::uint64_t kDirectionFlag = 0x400;
constexpr Address kRedZoneBytes = 128;
constexpr std::int32_t kAutoDisarm = INT32_MIN;
constexpr std::uint64_t kSmallestStack = 2048;

// By Register.
constexpr std::array kContextIndex{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                   REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                   REG_R12, REG_R13, REG_R14, REG_R15};

// Enough for AVX-512, until a real frame shows better.
ExtendedStateLayout kernel_layout{kLayoutMagic, 2692, kSavedComponents, 2688};

ExtendedState& extended_state(Thread& thread) {
  return *reinterpret_cast<ExtendedState*>(thread.extended_state.data());
}

std::size_t saved_bytes(const Thread& thread) {
  return std::min<std::size_t>(kernel_layout.state_bytes, thread.extended_state.size());
}

bool is_on_alternate_stack(const AlternateStack& stack, Address stack_pointer) {
  return (stack.flags & kAutoDisarm) == 0 && stack.holds(stack_pointer);
}

AlternateStack reported_stack(Thread& thread) {
  AlternateStack stack = thread.signals.alternate_stack;
  const int use = is_on_alternate_stack(stack, thread[kRsp]) ? SS_ONSTACK : 0;
  stack.flags = (stack.flags & kAutoDisarm) | (stack.size == 0 ? SS_DISABLE : use);
  return stack;
}

long set_alternate_stack(Thread& thread, AlternateStack stack) {
  if (is_on_alternate_stack(thread.signals.alternate_stack, thread[kRsp])) return -EPERM;
  const int mode = stack.flags & ~kAutoDisarm;
  if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE) return -EINVAL;
  if (mode == SS_DISABLE) {
    stack = {0, stack.flags, 0};
  } else if (stack.size < kSmallestStack) {
    return -ENOMEM;
  }
  thread.signals.alternate_stack = stack;
  return 0;
}

bool save_extended_state(Thread& thread, Address to) {
  ExtendedState& state = extended_state(thread);
  state.vectors = thread.state.vectors;
  state.components_in_use |= kSseComponent;
  state.layout = kernel_layout;
  return copy_checked(pointer_to<void>(to), &state, saved_bytes(thread)) &&
         write_program(to + kernel_layout.state_bytes, kEndMagic);
}

bool load_extended_state(Thread& thread, Address from) {
  reset_extended_state(thread);
  if (from == 0) return true;
  ExtendedState& state = extended_state(thread);
  bool is_readable = copy_checked(&state, pointer_to<void>(from), kLegacyBytes);
  state.components_in_use = kLegacyComponents;
  if (is_readable && state.layout.magic == kLayoutMagic) {
    is_readable = copy_checked(&state, pointer_to<void>(from), saved_bytes(thread));
  }
  // The processor faults on anything else here.
  std::uint32_t enabled = 0;
  asm("xgetbv" : "=a"(enabled) : "c"(0) : "edx");
  state.components_in_use &= enabled & kSavedComponents;
  state.header_rest = {};
  state.mxcsr &= 0xffff;
  if ((state.components_in_use & kSseComponent) != 0) thread.state.vectors = state.vectors;
  return is_readable;
}

KernelContext context_of(Thread& thread, const CaughtSignal& signal, Address extended) {
  KernelContext context{
      kContextFlags, 0, thread.signals.alternate_stack, {}, thread.signals.program_mask};
  if (context.stack.size == 0) context.stack.flags |= SS_DISABLE;
  greg_t* registers = context.machine.gregs;
  const auto set = [registers](int index, std::uint64_t value) {
    registers[index] = static_cast<greg_t>(value);
  };
  for (std::size_t name = 0; name < kContextIndex.size(); ++name)
    set(kContextIndex[name], thread.state.registers[name]);
  set(REG_RIP, thread.pc);
  set(REG_EFL, thread.state.flags);
  set(REG_CSGSFS, kUserSegments);
  set(REG_ERR, signal.error_code);
  set(REG_TRAPNO, signal.trap_number);
  set(REG_OLDMASK, context.mask);
  set(REG_CR2, signal.fault_address);
  context.machine.fpregs = pointer_to<_libc_fpstate>(extended);
  return context;
}

}  // namespace

void learn_frame_layout(const ucontext_t& context) {
  const auto& real = reinterpret_cast<const ExtendedState*>(context.uc_mcontext.fpregs)->layout;
  if (real.magic == kLayoutMagic) kernel_layout = real;
}

void reset_extended_state(Thread& thread) {
  ExtendedState& state = extended_state(thread);
  state = {};
  state.mxcsr = 0x1f80;
  thread.state.vectors = {};
}

bool push_signal_frame(Thread& thread, const CaughtSignal& signal, const SignalAction& action) {
  AlternateStack& alternate = thread.signals.alternate_stack;
  Address top = thread[kRsp] - kRedZoneBytes;
  const bool is_nested = is_on_alternate_stack(alternate, thread[kRsp]);
  const bool switches = (action.flags & SA_ONSTACK) != 0 && alternate.size != 0 &&
                        !is_on_alternate_stack(alternate, top);
  if (switches) top = alternate.base + alternate.size;
  const Address extended = round_down(top - kernel_layout.frame_bytes, 64);
  const Address frame = round_down(extended - sizeof(SignalFrame), 16) - sizeof(Address);
  if ((is_nested || switches) && !alternate.holds(frame)) return false;
  if (!save_extended_state(thread, extended) ||
      !write_program(
          frame, SignalFrame{action.restorer, context_of(thread, signal, extended), signal.info})) {
    return false;
  }
  if ((alternate.flags & kAutoDisarm) != 0) alternate = {};
  thread.pc = action.handler;
  thread[kRsp] = frame;
  thread[kRdi] = signal.info.si_signo;
  thread[kRsi] = frame + offsetof(SignalFrame, info);
  thread[kRdx] = frame + offsetof(SignalFrame, context);
  thread[kRax] = 0;
  thread.state.flags &= ~kDirectionFlag;
  reset_extended_state(thread);
  return true;
}

std::optional<SignalSet> pop_signal_frame(Thread& thread) {
  KernelContext context{};
  if (!read_program(thread[kRsp], context) ||
      !load_extended_state(thread, as_word(context.machine.fpregs))) {
    return std::nullopt;
  }
  const greg_t* registers = context.machine.gregs;
  for (std::size_t name = 0; name < kContextIndex.size(); ++name) {
    thread.state.registers[name] = registers[kContextIndex[name]];
  }
  thread.pc = registers[REG_RIP];
  thread.state.flags =
      (thread.state.flags & ~kRestorableFlags) | (registers[REG_EFL] & kRestorableFlags);
  set_alternate_stack(thread, context.stack);
  return context.mask;
}

long change_alternate_stack(Thread& thread, Address stack, Address old_stack) {
  const AlternateStack before = reported_stack(thread);
  if (stack != 0) {
    AlternateStack wanted{};
    if (!read_program(stack, wanted)) return -EFAULT;
    if (const long error = set_alternate_stack(thread, wanted); error != 0) return error;
  }
  return old_stack == 0 || write_program(old_stack, before) ? 0 : -EFAULT;
}

}  // namespace callscope::engine
