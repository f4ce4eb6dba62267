// The steps that no table proves. Each is checked against the code, because a missing frame does
// less harm than an invented one.
#include "unwind/unwinder.h"

namespace callscope {

Bytes Unwinder::code_at(const UnwoundFrame& frame, std::span<std::byte> buffer) {
  if (frame.object == nullptr) return memory_.read(frame.pc, buffer);
  return frame.object->code_from(frame.address + (frame.is_return_address ? 1 : 0));
}

// Generated code passes unchecked: interpreters push return addresses that follow no call.
bool Unwinder::is_returned_to(const UnwoundFrame& caller) {
  const CodeSite* site = caller.site;
  if (site == nullptr) return caller.is_in_code;
  return !site->call || site->call->exists() || site->trampoline != nullptr || site->is_outermost ||
         (site->rule && site->rule->is_signal_frame);
}

// Whether `caller` is the caller, and no leftover of an earlier call.
bool Unwinder::is_frameless_callee(const UnwoundFrame& callee, const UnwoundFrame& caller) {
  constexpr std::uint64_t kLongestNamelessLeaf = 1024;
  ObjectFile* file = callee.object == nullptr ? nullptr : callee.object->file();
  if (file == nullptr || caller.site == nullptr || !caller.site->call) return false;
  const auto entry_of = [file](std::uint64_t address) {
    const std::optional<CodeFunction> function = file->function_at(address);
    return function ? function->entry : 0;
  };
  const auto makes_frame = [&](std::uint64_t entry) {
    Bytes code = callee.object->code_from(entry);
    if (code_starts_with(code, "\xf3\x0f\x1e")) code = clamp_bytes(code, 4, code.size());
    return code_starts_with(code, "\x55") || architecture_.pushed_outside_frame(code);
  };
  const std::uint64_t entry = entry_of(callee.address);
  const bool is_same_file = caller.object == callee.object;
  const bool has_link_register = architecture_.link_register != kNoRegister;
  // After any call, the link register points into the function that made it.
  if (has_link_register && is_same_file && entry != 0 && entry_of(caller.address) == entry) {
    return false;
  }
  const std::optional<std::uint64_t> target = caller.site->call->direct_target;
  if (entry == 0) {
    return is_same_file && target && callee.address - *target < kLongestNamelessLeaf &&
           caller.address - *target > callee.address - *target && !makes_frame(*target);
  }
  if (is_same_file && target && entry_of(*target) == entry) return true;
  // An indirect call, a stub or a tail call hides the target.
  return has_link_register || !makes_frame(entry);
}

// For a function that was interrupted while it had no frame of its own, and for a wild call.
bool Unwinder::step_by_return_address() {
  const UnwoundFrame callee = stack_.frames.back();
  Registers& registers = stack_.registers;
  const unsigned link_register = architecture_.link_register;
  const unsigned frame_pointer = architecture_.frame_pointer;
  std::array<std::byte, 16> buffer{};
  const std::optional<unsigned> seen =
      callee.is_in_code ? architecture_.pushed_outside_frame(code_at(callee, buffer)) : 0;
  std::optional<std::uint64_t> pc;
  std::uint64_t slot = 0;
  if (link_register == kNoRegister) {
    // Compilers put other work between the push of the frame pointer and its new value.
    const bool has_pushed = registers.has(frame_pointer) && registers[frame_pointer] != 0 &&
                            read_word(callee.stack_pointer) == registers[frame_pointer];
    slot = callee.stack_pointer + seen.value_or(has_pushed ? architecture_.word_size : 0);
    pc = read_word(slot);
  } else if (registers.has(link_register)) {
    pc = registers[link_register];
    const bool is_in_frame_record =
        registers.has(frame_pointer) && read_word(registers[frame_pointer] + 8) == pc;
    if (!seen && is_in_frame_record) return false;
  }
  if (!pc) return false;
  UnwoundFrame caller = locate(*pc & code_mask_, true);
  if (!is_returned_to(caller) || !(seen || is_frameless_callee(callee, caller))) return false;
  caller.method = FrameMethod::kReturnAddress;
  caller.pc_slot = slot;
  caller.stack_pointer = slot == 0 ? callee.stack_pointer : slot + architecture_.word_size;
  if (!add_frame(caller, false)) return false;
  registers.forget(link_register);
  registers.set(architecture_.stack_pointer, caller.stack_pointer);
  registers.set(architecture_.program_counter, caller.pc);
  stack_.has_exact_stack_pointer = seen || link_register == kNoRegister;
  return true;
}

bool Unwinder::step_by_frame_pointer() {
  constexpr std::uint64_t kLargestFrame = 1U << 30U;
  Registers& registers = stack_.registers;
  if (!registers.has(architecture_.frame_pointer)) return stop(StackEnd::kUnknownRegister);
  const std::uint64_t record = registers[architecture_.frame_pointer];
  const UnwoundFrame& callee = stack_.frames.back();
  const std::uint64_t word = architecture_.word_size;
  if (record % word != 0 || record >= memory_.stack_end(callee.stack_pointer)) return false;
  if (record < callee.stack_pointer) {
    const auto used_it = [&](const UnwoundFrame& frame) { return frame.pc_slot == record + word; };
    return std::any_of(stack_.frames.begin(), stack_.frames.end(), used_it) &&
           stop(StackEnd::kLoop);
  }
  if (record - callee.stack_pointer > kLargestFrame) return false;
  stack_.frame_address = record + 2 * word;
  const std::optional<std::uint64_t> outer_record = read_word(record);
  const std::optional<std::uint64_t> pc = read_word(record + word);
  if (!outer_record || !pc) return stop(StackEnd::kUnreadable, record);
  UnwoundFrame caller = locate(*pc & code_mask_, true);
  if (!is_returned_to(caller)) return false;
  caller.method = FrameMethod::kFramePointer;
  caller.pc_slot = record + word;
  caller.stack_pointer = record + 2 * word;
  if (!add_frame(caller, false)) return false;
  registers.forget_all();
  registers.set(architecture_.frame_pointer, *outer_record);
  registers.set(architecture_.stack_pointer, caller.stack_pointer);
  registers.set(architecture_.program_counter, caller.pc);
  stack_.has_exact_stack_pointer = false;
  return true;
}

bool Unwinder::guess() {
  const UnwoundFrame& frame = stack_.frames.back();
  const bool is_damaged = frame.site != nullptr && frame.site->has_damaged_rule;
  stop(is_damaged ? StackEnd::kDamagedTables : StackEnd::kNoTables);
  if (!frame.is_return_address && step_by_return_address()) return true;
  return stack_.end != StackEnd::kFrameLimit && step_by_frame_pointer();
}

// A frame record need not lie at the top of its frame, so it only bounds the stack pointer.
bool Unwinder::step_with_uncertain_stack_pointer(const FrameRule& rule) {
  constexpr std::uint64_t kLargestAlignment = 128;
  const UnwoundFrame frame = stack_.frames.back();
  const Registers& registers = stack_.registers;
  const auto step_from = [&](std::uint64_t stack_pointer) {
    return step_from_frame_address(rule, stack_pointer + rule.frame_address.value);
  };
  if (architecture_.link_register != kNoRegister) {
    // If this function made a record too, the frame pointer tells where its frame is.
    for (const RegisterRule& saved : rule.changed) {
      if (saved.number == architecture_.frame_pointer && registers.has(saved.number) &&
          saved.kind == RegisterRule::Kind::kSavedAtOffset &&
          saved.value + 8 == rule.return_address.value) {
        return step_from_frame_address(rule, registers[saved.number] - saved.value);
      }
    }
    return stop(StackEnd::kUnknownRegister);
  }
  if (step_from(frame.stack_pointer)) return true;
  if (stack_.end != StackEnd::kBadReturnAddress) return false;
  // A callee that realigned the stack, as main does on i386, put a copy of the return address in
  // its record. The original is a little higher.
  const unsigned word = architecture_.word_size;
  for (std::uint64_t distance = 0; distance < kLargestAlignment; distance += word) {
    if (read_word(frame.stack_pointer + distance) == frame.pc) {
      return step_from(frame.stack_pointer + distance + word);
    }
  }
  return false;
}

std::optional<std::uint64_t> Unwinder::find_signal_context(const SignalTrampoline& trampoline) {
  constexpr std::uint64_t kLargestHandlerFrame = 1U << 16U;
  const std::uint64_t lowest = stack_.frames.back().stack_pointer + trampoline.context_offset;
  if (stack_.has_exact_stack_pointer || architecture_.link_register == kNoRegister) return lowest;
  // The kernel also makes a frame record of two of the registers that it saved.
  const std::uint64_t record = stack_.registers[architecture_.frame_pointer];
  const std::uint64_t slot = architecture_.context_slots[architecture_.frame_pointer];
  const auto outer_record = read_word(record);
  const auto return_address = read_word(record + 8);
  if (!outer_record || !return_address) return std::nullopt;
  for (std::uint64_t distance = 0; distance < kLargestHandlerFrame; distance += 16) {
    const std::uint64_t saved = lowest + distance + slot * 8;
    if (read_word(saved) == outer_record && read_word(saved + 8) == return_address) {
      return lowest + distance;
    }
  }
  return std::nullopt;
}

}  // namespace callscope
