#include "engine/translate/instruction.h"

#include <algorithm>
#include <array>
#include <span>

#include "engine/runtime/memory.h"
#include "engine/translate/decoded.h"
#include "engine/translate/instruction_forms.h"

namespace callscope::engine {
namespace {

RegisterSet registers_of(std::span<const ZydisDecodedOperand> operands) {
  RegisterSet used = 0;  // kNoRegister's bit falls off the end.
  for (const ZydisDecodedOperand& operand : operands) {
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
      used |= only(general_register(operand.reg.value));
    } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      used |= only(general_register(operand.mem.base)) | only(general_register(operand.mem.index));
    }
  }
  return used;
}

// Decoding operands doubles the cost, so rule out r9 to r11 from the raw fields where possible.
bool may_use_parkable(const Decoded& decoded) {
  const auto& bits = decoded.context.vector_unified;
  const auto& raw = decoded.instruction.raw;
  const auto suspect = [](int low_bits) { return low_bits >= 1 && low_bits <= 3; };
  const int base = decoded.has(ZYDIS_ATTRIB_HAS_SIB)     ? raw.sib.base
                   : decoded.has(ZYDIS_ATTRIB_HAS_MODRM) ? raw.modrm.rm
                                                         : decoded.instruction.opcode & 7;
  return (bits.R != 0 && suspect(raw.modrm.reg)) || (bits.B != 0 && suspect(base)) ||
         (bits.X != 0 && suspect(raw.sib.index)) || suspect(bits.vvvv - 8);
}

bool loads_stack_pointer(Decoded& decoded) {
  const ZydisDecodedInstruction& instruction = decoded.instruction;
  const auto& modrm = instruction.raw.modrm;
  if (instruction.mnemonic == ZYDIS_MNEMONIC_POP || instruction.mnemonic == ZYDIS_MNEMONIC_XCHG) {
    if (!decoded.has(ZYDIS_ATTRIB_HAS_MODRM)) {
      return (instruction.opcode & 7) == kRsp && decoded.context.vector_unified.B == 0;
    }
  } else if (instruction.mnemonic != ZYDIS_MNEMONIC_MOV &&
             instruction.mnemonic != ZYDIS_MNEMONIC_LEA) {
    return false;
  }
  if (modrm.reg != kRsp && (modrm.mod != 3 || modrm.rm != kRsp)) return false;
  const auto operands = decoded.operands();
  const bool writes_rsp =
      std::ranges::any_of(operands.first(2), [](const ZydisDecodedOperand& operand) {
        return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
               operand.reg.value == ZYDIS_REGISTER_RSP &&
               (operand.actions & ZYDIS_OPERAND_ACTION_WRITE) != 0 &&
               operand.visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN;
      });
  const bool reads_memory = modrm.mod != 3 && instruction.mnemonic != ZYDIS_MNEMONIC_LEA;
  return writes_rsp && (reads_memory || (registers_of(operands) & ~(only(kRsp) | only(kRbp))) != 0);
}

// Four rotations of rdi that add up to none, and `xchg rbx, rbx`. It counts as one instruction.
constexpr auto kClientRequestMarker =
    std::to_array<std::uint8_t>({0x48, 0xc1, 0xc7, 3, 0x48, 0xc1, 0xc7, 13, 0x48, 0xc1, 0xc7, 61,
                                 0x48, 0xc1, 0xc7, 51, 0x48, 0x87, 0xdb});

bool starts_with(std::span<const std::uint8_t> expected, Address address, Address limit) {
  return address < limit && limit - address >= expected.size() &&
         std::ranges::mismatch(expected,
                               std::span(pointer_to<std::uint8_t>(address), expected.size()))
                 .in1 == expected.end();
}

bool is_speculation_trap(Address address, Address limit) {
  constexpr std::array<std::uint8_t, 5> kPauseAndFence{0xf3, 0x90, 0x0f, 0xae, 0xe8};
  return starts_with(kPauseAndFence, address, limit);
}

Flow flow_of(const Decoded& decoded) {
  const ZydisDecodedInstruction& instruction = decoded.instruction;
  const bool is_direct = instruction.raw.imm[0].is_relative != 0;
  if (instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) return Flow::kUnsupported;
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return is_direct ? Flow::kJump : Flow::kIndirectJump;
    case ZYDIS_MNEMONIC_CALL:
      return is_direct ? Flow::kCall : Flow::kIndirectCall;
    case ZYDIS_MNEMONIC_RET:
      return Flow::kReturn;
    case ZYDIS_MNEMONIC_XBEGIN:
      return Flow::kTransaction;
    case ZYDIS_MNEMONIC_SYSCALL:
      return Flow::kSystemCall;
    case ZYDIS_MNEMONIC_CPUID:
      return Flow::kCpuid;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
      return Flow::kStop;
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_SYSENTER:
      return Flow::kUnsupported;
    default:
      break;
  }
  if (is_direct) {
    const bool is_counted = instruction.opcode >= 0xe0 && instruction.opcode <= 0xe3;
    return is_counted ? Flow::kCountedJump : Flow::kConditionalJump;
  }
  return decoded.has(ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)
             ? Flow::kRepeat
             : Flow::kPlain;
}

void describe_flags(const ZydisDecodedInstruction& decoded, InstructionForm& form) {
  const ZydisAccessedFlags* flags = decoded.cpu_flags;
  if (flags == nullptr) return;
  Instruction& instruction = form.instruction;
  instruction.flags_read = flags->tested & kAllStatusFlags;
  // With a count of zero these leave the flags alone, which Zydis does not say.
  const bool may_keep_flags = decoded.meta.category == ZYDIS_CATEGORY_SHIFT ||
                              decoded.meta.category == ZYDIS_CATEGORY_ROTATE ||
                              instruction.flow == Flow::kRepeat;
  if (may_keep_flags) form.bytes = decoded.length;
  const bool has_count = decoded.raw.imm[0].size != 0 && (decoded.raw.imm[0].value.u & 31) != 0;
  if (!may_keep_flags || has_count) {
    instruction.flags_overwritten =
        (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & kAllStatusFlags;
  }
}

void describe_target(const Decoded& decoded, InstructionForm& form) {
  const auto& raw = decoded.instruction.raw;
  Instruction& instruction = form.instruction;
  if (raw.imm[0].is_relative != 0) {
    form.relative_offset = raw.imm[0].offset;
    form.relative_bytes = raw.imm[0].size / 8;
  } else if (instruction.flow == Flow::kReturn) {
    instruction.target = raw.imm[0].value.u;
    form.bytes = instruction.length;
  } else if (decoded.has(ZYDIS_ATTRIB_HAS_MODRM) && raw.modrm.mod == 0 && raw.modrm.rm == 5 &&
             raw.disp.size != 0) {
    form.relative_offset = raw.disp.offset;
    form.relative_bytes = raw.disp.size / 8;
    instruction.relative_modrm_offset = raw.modrm.offset;
    instruction.extends_base = decoded.context.vector_unified.B != 0;
    instruction.extends_index = decoded.context.vector_unified.X != 0;
  }
}

void describe_stack_use(Decoded& decoded, Instruction& instruction) {
  const ZydisDecodedInstruction& source = decoded.instruction;
  const auto& bits = decoded.context.vector_unified;
  instruction.loads_stack_pointer = loads_stack_pointer(decoded);
  instruction.pushes = source.mnemonic == ZYDIS_MNEMONIC_PUSH;
  if (source.mnemonic == ZYDIS_MNEMONIC_POP && (source.opcode & 0xf8) == 0x58) {
    instruction.popped = Register(bits.B << 3 | (source.opcode & 7));
  }
  instruction.replaces_return_address =
      source.mnemonic == ZYDIS_MNEMONIC_MOV && source.opcode == 0x89 && source.raw.modrm.mod == 0 &&
      source.raw.sib.base == kRsp && source.raw.sib.index == kRsp && bits.B == 0 && bits.X == 0;
}

// Other encodings may have part of an opcode, or a register, in their last byte.
std::uint8_t bytes_before_numbers(const ZydisDecodedInstruction& source) {
  if (source.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY) return source.length;
  if (source.raw.disp.size != 0) return source.raw.disp.offset;
  return source.raw.imm[0].size != 0 ? source.raw.imm[0].offset : source.length;
}

InstructionForm describe_form(Address address, std::size_t available) {
  InstructionForm form;
  Instruction& instruction = form.instruction;
  Decoded decoded;
  const ZyanStatus status =
      available > 0 ? decoded.read(address, available) : ZYDIS_STATUS_NO_MORE_DATA;
  if (!ZYAN_SUCCESS(status)) {
    instruction.flow = status == ZYDIS_STATUS_NO_MORE_DATA ? Flow::kCutOff : Flow::kInvalid;
    return form;
  }
  const ZydisDecodedInstruction& source = decoded.instruction;
  form.bytes = bytes_before_numbers(source);
  form.has_modrm = decoded.has(ZYDIS_ATTRIB_HAS_MODRM);
  instruction.length = source.length;
  instruction.opcode = source.opcode;
  instruction.flow = flow_of(decoded);
  instruction.has_32_bit_address = source.address_width == 32;
  instruction.repeats_while_equal = decoded.has(ZYDIS_ATTRIB_HAS_REPE);
  instruction.repeats_while_different = decoded.has(ZYDIS_ATTRIB_HAS_REPNE);
  instruction.uses_gs = decoded.has(ZYDIS_ATTRIB_HAS_SEGMENT_GS) ||
                        source.mnemonic == ZYDIS_MNEMONIC_RDGSBASE ||
                        source.mnemonic == ZYDIS_MNEMONIC_WRGSBASE;
  if (may_use_parkable(decoded)) {
    const auto operands = decoded.operands();
    instruction.parkable_used = registers_of(operands) & kAllParked;
    instruction.parkable_written = written_registers(operands) & kAllParked;
  }
  describe_flags(source, form);
  describe_target(decoded, form);
  describe_stack_use(decoded, instruction);
  if (instruction.uses_gs &&
      (instruction.flow != Flow::kPlain || instruction.relative_modrm_offset != 0)) {
    instruction.flow = Flow::kUnsupported;
  }
  return form;
}

template <typename T>
T value_at(Address address) {
  T value;
  std::memcpy(&value, pointer_to<void>(address), sizeof value);
  return value;
}

void place_form(const InstructionForm& form, Address address, Address source,
                Instruction& instruction) {
  instruction = form.instruction;
  instruction.address = address;
  instruction.source = source;
  if (form.relative_bytes == 0) return;
  const Address field = source + form.relative_offset;
  instruction.target =
      instruction.end() + (form.relative_bytes == 4   ? value_at<std::int32_t>(field)
                           : form.relative_bytes == 1 ? value_at<std::int8_t>(field)
                                                      : value_at<std::int16_t>(field));
  if (instruction.relative_modrm_offset != 0 && instruction.has_32_bit_address) {
    instruction.target &= UINT32_MAX;
  }
}

constinit InstructionForms known_forms;

void decode_alone(Address address, Address source, Address limit, Instruction& instruction) {
  using Bytes = std::array<std::uint64_t, 2>;
  const std::size_t available = limit - std::min(source, limit);
  // The next page may not be readable.
  if (std::min(available, kPageBytes - source % kPageBytes) < sizeof(Bytes)) {
    return place_form(describe_form(source, available), address, source, instruction);
  }
  const auto bytes = value_at<Bytes>(source);  // A form must agree with its key.
  if (const InstructionForm* known = known_forms.find(bytes[0])) {
    return place_form(*known, address, source, instruction);
  }
  const InstructionForm form = describe_form(as_word(&bytes), sizeof bytes);
  if (form.instruction.can_run()) known_forms.add(bytes[0], form);
  place_form(form, address, source, instruction);
}

bool flags_die(Address address, StatusFlags live, Address start, Address limit, int& budget) {
  while (budget-- > 0 && address >= start && address < limit) {
    const Instruction instruction = decode(address, limit);
    if ((instruction.flags_read & live) != 0) return false;
    if (instruction.flow == Flow::kJump || instruction.flow == Flow::kCall) {
      address = instruction.target;
      continue;
    }
    if (instruction.flow == Flow::kConditionalJump) {
      if (!flags_die(instruction.target, live, start, limit, budget)) return false;
    } else if (instruction.ends_block()) {
      return false;
    }
    live &= ~instruction.flags_overwritten;
    if (live == 0) return true;
    address = instruction.end();
  }
  return false;
}

}  // namespace

void decode(Address address, Address source, Address limit, Instruction& instruction) {
  decode_alone(address, source, limit, instruction);
  if (instruction.opcode == kClientRequestMarker[1] &&
      starts_with(kClientRequestMarker, source, limit)) {
    instruction = {.address = address,
                   .source = source,
                   .length = kClientRequestMarker.size(),
                   .flow = Flow::kClientRequest};
  }
  if (instruction.flow == Flow::kCall &&
      (instruction.target == instruction.end() ||
       is_speculation_trap(source + instruction.length, limit))) {
    instruction.flow = Flow::kPushAndJump;
  }
}

Operands decode_operands(const Instruction& instruction) {
  Decoded decoded;
  Operands result;
  if (!ZYAN_SUCCESS(decoded.read(instruction.source, instruction.length))) return result;
  const auto operands = decoded.operands();
  result.registers = registers_of(operands);
  result.writes_off_stack = std::ranges::any_of(operands, [](const ZydisDecodedOperand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base != ZYDIS_REGISTER_RSP &&
           (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  });
  if (operands.empty()) return result;
  const ZydisDecodedOperand& first = operands.front();
  if (first.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    result.branch_register = general_register(first.reg.value);
  } else if (first.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    result.branch_memory = memory_of(first, instruction.has_32_bit_address);
  }
  return result;
}

bool flags_are_dead(Address address, Address start, Address limit) {
  int budget = 32;
  return flags_die(address, kAllStatusFlags, start, limit, budget);
}

bool starts_retpoline(Address address, Address limit) {
  return is_speculation_trap(address + 5, limit) && *pointer_to<std::uint8_t>(address) == 0xe8;
}

}  // namespace callscope::engine
