#include "engine/simulate/memory_use.h"

#include "engine/runtime/session.h"
#include "engine/translate/decoded.h"

namespace callscope::engine {
namespace {

bool only_names_memory(const ZydisDecodedInstruction& instruction) {
  switch (instruction.meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
    case ZYDIS_CATEGORY_CLFLUSHOPT:
    case ZYDIS_CATEGORY_CLWB:
    case ZYDIS_CATEGORY_CLDEMOTE:
      return true;
    default:
      return instruction.mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
  }
}

// These read their whole operand, whatever the mask.
bool ignores_mask(const ZydisDecodedInstruction& instruction) {
  constexpr std::array kClasses{
      ZYDIS_EXCEPTION_CLASS_E1NF, ZYDIS_EXCEPTION_CLASS_E2NF,  ZYDIS_EXCEPTION_CLASS_E3NF,
      ZYDIS_EXCEPTION_CLASS_E4NF, ZYDIS_EXCEPTION_CLASS_E5NF,  ZYDIS_EXCEPTION_CLASS_E6NF,
      ZYDIS_EXCEPTION_CLASS_E9NF, ZYDIS_EXCEPTION_CLASS_E10NF, ZYDIS_EXCEPTION_CLASS_E11NF};
  return std::ranges::find(kClasses, instruction.meta.exception_class) != kClasses.end();
}

int register_bytes(ZydisRegister name) {
  return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8;
}

// Returns whether the operand has lanes.
bool find_lanes(Decoded& decoded, const ZydisDecodedOperand& operand, Lanes& lanes) {
  const ZydisDecodedInstruction& instruction = decoded.instruction;
  const ZydisMnemonic mnemonic = instruction.mnemonic;
  const bool has_bit_mask = instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
  lanes = {.count = static_cast<std::uint8_t>(operand.element_count),
           .bytes = static_cast<std::uint8_t>(operand.element_size / 8),
           .mask_register =
               has_bit_mask ? instruction.raw.evex.aaa : decoded.context.vector_unified.vvvv,
           .has_bit_mask = has_bit_mask,
           .is_packed = instruction.meta.category == ZYDIS_CATEGORY_COMPRESS ||
                        instruction.meta.category == ZYDIS_CATEGORY_EXPAND};
  if (operand.mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
    lanes.bytes = decoded.context.vector_unified.W != 0 ? 8 : 4;
    lanes.index_bytes = instruction.opcode % 2 != 0 ? 8 : 4;
    lanes.index_register = ZydisRegisterGetId(operand.mem.index);
    lanes.scale_shift = __builtin_ctz(operand.mem.scale);
    lanes.count = std::min(register_bytes(operand.mem.index) / lanes.index_bytes,
                           instruction.avx.vector_length / 8 / lanes.bytes);
    return true;
  }
  if (has_bit_mask) {
    return lanes.mask_register != 0 && lanes.count > 1 && !ignores_mask(instruction);
  }
  return mnemonic == ZYDIS_MNEMONIC_VMASKMOVPS || mnemonic == ZYDIS_MNEMONIC_VMASKMOVPD ||
         mnemonic == ZYDIS_MNEMONIC_VPMASKMOVD || mnemonic == ZYDIS_MNEMONIC_VPMASKMOVQ;
}

Memory address_of(const Instruction& instruction, const Decoded& decoded,
                  const ZydisDecodedOperand& operand) {
  Memory memory = memory_of(operand, instruction.has_32_bit_address);
  if (operand.mem.segment == ZYDIS_REGISTER_GS) memory.segment_prefix = kGsPrefix;
  if (operand.mem.base == ZYDIS_REGISTER_RIP || operand.mem.base == ZYDIS_REGISTER_EIP) {
    memory.displacement = static_cast<std::int64_t>(instruction.target);
  }
  if (memory.base != kRsp) return memory;
  if (operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
    const bool pushes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    return at(kRsp, pushes ? -(operand.size / 8) : 0);
  }
  if (decoded.instruction.mnemonic == ZYDIS_MNEMONIC_POP) memory.displacement += operand.size / 8;
  return memory;
}

void find_register_changes(const ZydisDecodedInstruction& instruction,
                           std::span<const ZydisDecodedOperand> operands, MemoryUse& use) {
  constexpr std::int64_t kLargestChange = 1 << 20;
  const ZydisMnemonic mnemonic = instruction.mnemonic;
  use.overwritten = written_registers(operands);
  if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
    use.stack_change = (mnemonic == ZYDIS_MNEMONIC_PUSH ? -1 : 1) * (instruction.operand_width / 8);
    use.overwritten = written_registers(operands.first(instruction.operand_count_visible));
  } else if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
             use.overwritten == only(kRsp) && instruction.operand_width == 64 &&
             operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
             std::abs(operands[1].imm.value.s) < kLargestChange) {
    use.stack_change = (mnemonic == ZYDIS_MNEMONIC_SUB ? -1 : 1) * operands[1].imm.value.s;
    use.overwritten = 0;
  }
  // Zydis does not list these for every string instruction.
  if (instruction.meta.category == ZYDIS_CATEGORY_STRINGOP)
    use.overwritten |= only(kRsi) | only(kRdi);
}

// `fxsave` is the x87 state, the SSE control word and each register. `xsave` adds its header and
// the upper halves of the AVX registers.
void add_saved_state(MemoryUse& use, MemoryAccess whole, bool is_extended) {
  const auto add = [&](std::int64_t offset, std::uint16_t bytes) {
    use.storage[use.count] = {whole.address, bytes, whole.is_write};
    use.storage[use.count++].address.displacement += offset;
  };
  add(0, 32);
  add(24, 8);
  for (std::int64_t index = 0; index < 16; ++index) add(160 + 16 * index, 16);
  if (!is_extended) return;
  add(512, 8);
  for (std::int64_t index = 0; index < 16; ++index) add(576 + 16 * index, 16);
}

// Callgrind counts one write for these, and Cachegrind one read. An atomic update also reads the
// value first, and has a branch to try again, which `cmpxchg` leaves to the program.
void add_update(MemoryUse& use, MemoryAccess access, const Decoded& decoded) {
  const ZydisMnemonic mnemonic = decoded.instruction.mnemonic;
  const bool compares = mnemonic == ZYDIS_MNEMONIC_CMPXCHG ||
                        mnemonic == ZYDIS_MNEMONIC_CMPXCHG8B ||
                        mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B;
  if (!compares && (decoded.has(ZYDIS_ATTRIB_HAS_LOCK) || mnemonic == ZYDIS_MNEMONIC_XCHG)) {
    use.kind = MemoryUse::Kind::kAtomic;
    use.storage[use.count++] = {access.address, access.bytes, false};
  }
  access.is_write = settings().persona != shared::Persona::kCachegrind;
  use.storage[use.count++] = access;
}

}  // namespace

void find_memory_use(const Instruction& instruction, MemoryUse& use) {
  use.kind = instruction.flow == Flow::kRepeat ? MemoryUse::Kind::kRepeat : MemoryUse::Kind::kPlain;
  use.count = 0;
  use.overwritten = 0;
  use.stack_change = 0;
  Decoded decoded;
  if (!ZYAN_SUCCESS(decoded.read(instruction.source, instruction.length)) ||
      only_names_memory(decoded.instruction)) {
    return;
  }
  const auto operands = decoded.operands();
  find_register_changes(decoded.instruction, operands, use);
  for (const ZydisDecodedOperand& operand : operands) {
    const bool reads = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    const bool writes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || (!reads && !writes)) continue;
    const MemoryAccess access{address_of(instruction, decoded, operand),
                              static_cast<std::uint16_t>(std::max(operand.size / 8, 1)), writes};
    if (access.bytes >= 512) return add_saved_state(use, access, access.bytes > 512);
    if (find_lanes(decoded, operand, use.lanes)) {
      use.kind = MemoryUse::Kind::kLanes;
    } else if (reads && writes) {
      add_update(use, access, decoded);
      continue;
    }
    use.storage[use.count++] = access;
  }
  if (use.count == 2 && use.storage[0].is_write) std::swap(use.storage[0], use.storage[1]);
}

}  // namespace callscope::engine
