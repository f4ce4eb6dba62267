// The steps that unwind tables or the kernel's signal frames prove.
//
// Why it ends: a step must raise the stack pointer, but for a bounded number of moves to another
// stack, and only a few steps in a row may go without reading the stack, which is finite.
#include "unwind/unwinder.h"

namespace callscope {

void Unwinder::unwind(const Registers& registers) {
  stack_.registers = registers;
  stack_.is_guessed = false;
  stack_.has_exact_stack_pointer = true;
  stack_.frames.assign(1, locate(registers[architecture_.program_counter], false));
  stack_.frames[0].stack_pointer = registers[architecture_.stack_pointer];
  resume();
}

void Unwinder::resume() {
  while (step()) {
  }
}

UnwoundFrame locate_frame(const Architecture& architecture, const AddressSpace& space,
                          std::uint64_t pc, bool is_return_address) {
  UnwoundFrame frame{.pc = pc, .address = is_return_address ? pc - 1 : pc};
  frame.is_return_address = is_return_address;
  const CodeMapping* mapping = space.find(frame.address);
  // A signal trampoline may be the first thing in its page.
  if (mapping == nullptr) mapping = space.find(pc);
  frame.is_in_code = mapping != nullptr;
  if (mapping == nullptr || mapping->object == nullptr) return frame;
  const CodeSite& site = mapping->object->site_at(pc - mapping->start + mapping->file_offset,
                                                  is_return_address, architecture);
  frame.is_in_code = site.is_code;
  if (!site.is_code) return frame;
  frame.object = mapping->object.get();
  frame.site = &site;
  frame.address = site.address;
  frame.is_return_address = site.is_return_address;
  return frame;
}

bool Unwinder::stop(StackEnd end, std::uint64_t bad_address) {
  stack_.end = end;
  stack_.bad_address = bad_address;
  return false;
}

bool Unwinder::stop(const Recovered& failure) {
  using enum Recovered::Status;
  if (failure.status == kUnreadable) return stop(StackEnd::kUnreadable, failure.value);
  return stop(failure.status == kMalformed ? StackEnd::kDamagedTables : StackEnd::kUnknownRegister);
}

const SignalTrampoline* Unwinder::trampoline_of(const UnwoundFrame& frame) {
  if (frame.site != nullptr) return frame.site->trampoline;
  std::array<std::byte, 16> buffer{};
  return frame.is_in_code ? architecture_.trampoline_at(code_at(frame, buffer)) : nullptr;
}

bool Unwinder::step() {
  const UnwoundFrame& frame = stack_.frames.back();
  const CodeSite* site = frame.site;
  stack_.frame_address = 0;
  // Before the tables, since those of AArch64's trampoline leave out the interrupted frame.
  if (const SignalTrampoline* trampoline = trampoline_of(frame)) {
    return step_over_signal(*trampoline);
  }
  if (site != nullptr && site->is_outermost) return stop(StackEnd::kOutermost);
  if (site != nullptr && site->rule) return step_by_rule(*site->rule);
  constexpr unsigned kSystemCallResult = 0;
  if (site != nullptr && site->starts_threads && stack_.registers.has(kSystemCallResult) &&
      stack_.registers[kSystemCallResult] == 0) {
    return stop(StackEnd::kOutermost);
  }
  if (!options_.may_guess) return stop(StackEnd::kUnproved);
  return guess();
}

bool Unwinder::add_frame(const UnwoundFrame& caller, bool may_change_stacks) {
  constexpr unsigned kMostStackChanges = 1000;
  const UnwoundFrame& callee = stack_.frames.back();
  if (caller.stack_pointer <= callee.stack_pointer) [[unlikely]] {
    // An interrupted function need not have anything on the stack.
    const bool is_leaf = !callee.is_return_address && caller.stack_pointer == callee.stack_pointer;
    const auto is_same = [&](const UnwoundFrame& earlier) {
      return earlier.stack_pointer == caller.stack_pointer && earlier.pc == caller.pc;
    };
    if (!(is_leaf || may_change_stacks) || ++stack_changes_ > kMostStackChanges ||
        std::any_of(stack_.frames.begin(), stack_.frames.end(), is_same)) {
      return stop(StackEnd::kLoop);
    }
  }
  if (stack_.frames.size() >= options_.most_frames) return stop(StackEnd::kFrameLimit);
  stack_.frames.push_back(caller);
  stack_.is_guessed |= is_guess(caller.method);
  return true;
}

inline Recovered Unwinder::recover(const RegisterRule& rule, std::uint64_t frame_address,
                                   std::uint64_t& slot) {
  using enum RegisterRule::Kind;
  const Registers& registers = stack_.registers;
  if (rule.kind == kSavedAtOffset) [[likely]] {
    slot = (frame_address + rule.value) & architecture_.word_mask();
  } else if (rule.kind == kIsOffset) {
    return {.value = frame_address + rule.value};
  } else if (rule.kind == kIsExpression || rule.kind == kSavedAtExpression) {
    const Recovered result =
        evaluate_expression(rule.expression(), frame_address, architecture_, registers, memory_);
    if (!result || rule.kind == kIsExpression) return result;
    slot = result.value;
  } else {
    const auto source = static_cast<unsigned>(rule.kind == kInRegister ? rule.value : rule.number);
    if (rule.kind != kUndefined && registers.has(source)) return {.value = registers[source]};
    return {Recovered::Status::kUnknownRegister};
  }
  const std::optional<std::uint64_t> word = read_word(slot);
  return word ? Recovered{.value = *word} : Recovered{Recovered::Status::kUnreadable, slot};
}

bool Unwinder::step_by_rule(const FrameRule& rule) {
  using enum RegisterRule::Kind;
  if (rule.return_address.kind == kUndefined) return stop(StackEnd::kOutermost);
  const RegisterRule& base = rule.frame_address;
  const Registers& registers = stack_.registers;
  if (base.kind == kIsExpression) {
    const Recovered result =
        evaluate_expression(base.expression(), std::nullopt, architecture_, registers, memory_);
    return result ? step_from_frame_address(rule, result.value) : stop(result);
  }
  if (base.kind != kIsOffset) return stop(StackEnd::kDamagedTables);
  if (!registers.has(base.number)) return stop(StackEnd::kUnknownRegister);
  if (base.number == architecture_.stack_pointer && !stack_.has_exact_stack_pointer) {
    return step_with_uncertain_stack_pointer(rule);
  }
  return step_from_frame_address(rule, registers[base.number] + base.value);
}

bool Unwinder::step_from_frame_address(const FrameRule& rule, std::uint64_t frame_address) {
  constexpr unsigned kMostStepsWithoutStackRead = 64;
  Registers& registers = stack_.registers;
  stack_.frame_address = frame_address &= architecture_.word_mask();
  std::uint64_t pc_slot = 0;
  const Recovered pc = recover(rule.return_address, frame_address, pc_slot);
  if (!pc) return stop(pc);
  if (rule.return_address.kind == RegisterRule::Kind::kSavedAtOffset) {
    steps_without_stack_read_ = 0;
  } else {
    if (++steps_without_stack_read_ > kMostStepsWithoutStackRead) return stop(StackEnd::kLoop);
  }

  UnwoundFrame caller = locate(pc.value & code_mask_, !rule.is_signal_frame);
  // Go, which has only .debug_frame, makes interrupted code seem to have made a call.
  const bool may_lack_call = stack_.frames.back().site->has_debug_frame_rule && !stack_.is_guessed;
  if (!rule.is_signal_frame && !(may_lack_call ? caller.is_in_code : is_returned_to(caller))) {
    return stop(StackEnd::kBadReturnAddress, pc.value);
  }
  caller.method = FrameMethod::kTables;
  caller.pc_slot = pc_slot;
  caller.stack_pointer = frame_address;

  // All rules speak of the callee's registers, so none changes until all are known.
  std::uint64_t values[kMostRegisters];
  std::uint64_t lost = 0;
  const std::uint64_t callee_stack_pointer = stack_.frames.back().stack_pointer;
  for (const RegisterRule& changed : rule.changed) {
    std::uint64_t slot = 0;
    const Recovered result = recover(changed, frame_address, slot);
    values[changed.number] = result.value;
    if (result) {
      if (changed.number == architecture_.stack_pointer) caller.stack_pointer = result.value;
    } else if (slot != 0 && slot < callee_stack_pointer && registers.has(changed.number)) {
      // Compilers leave the rule in force after an epilogue has popped the register.
      values[changed.number] = registers[changed.number];
    } else if (result.status == Recovered::Status::kUnreadable && slot >= callee_stack_pointer) {
      return stop(result);
    } else {
      lost |= std::uint64_t{1} << changed.number;
    }
  }
  const bool may_change_stacks = rule.is_signal_frame || caller.stack_pointer != frame_address ||
                                 rule.frame_address.kind == RegisterRule::Kind::kIsExpression ||
                                 rule.frame_address.number != architecture_.stack_pointer;
  if (!add_frame(caller, may_change_stacks)) return false;
  for (const RegisterRule& changed : rule.changed) {
    registers.set(changed.number, values[changed.number]);
    if ((lost >> changed.number & 1U) != 0) registers.forget(changed.number);
  }
  if (!rule.is_signal_frame) registers.forget(architecture_.link_register);
  registers.set(architecture_.stack_pointer, caller.stack_pointer);
  registers.set(architecture_.program_counter, caller.pc);
  stack_.has_exact_stack_pointer = true;
  return true;
}

bool Unwinder::step_over_signal(const SignalTrampoline& trampoline) {
  UnwoundFrame& frame = stack_.frames.back();
  if (frame.site == nullptr) {
    frame.address = frame.pc;
    frame.is_return_address = false;
  }
  const std::optional<std::uint64_t> context = find_signal_context(trampoline);
  if (!context) return stop(StackEnd::kUnknownRegister);
  std::array<std::byte, std::size_t{kMostRegisters} * 8> buffer{};
  const std::size_t size = architecture_.bytes_for(architecture_.context_slots);
  const Bytes words = memory_.read(*context, std::span(buffer).first(size));
  if (words.size() < size) return stop(StackEnd::kUnreadable, *context + words.size());

  const Registers saved = architecture_.read_registers(words, architecture_.context_slots);
  UnwoundFrame interrupted = locate(saved[architecture_.program_counter], false);
  interrupted.stack_pointer = saved[architecture_.stack_pointer];
  interrupted.method = FrameMethod::kSignalFrame;
  if (!add_frame(interrupted, true)) return false;
  stack_.registers = saved;
  stack_.has_exact_stack_pointer = true;
  return true;
}

}  // namespace callscope
