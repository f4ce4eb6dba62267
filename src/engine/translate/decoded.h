// A thin layer over Zydis, for the files that read instructions.
#pragma once

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <span>

#include "engine/translate/assembler.h"

namespace callscope::engine {

struct Decoded {
  ZydisDecoderContext context;
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operand_storage;

  ZyanStatus read(Address address, std::size_t available) {
    return ZydisDecoderDecodeInstruction(&decoder(), &context, pointer_to<void>(address), available,
                                         &instruction);
  }

  std::span<const ZydisDecodedOperand> operands() {
    ZydisDecoderDecodeOperands(&decoder(), &context, &instruction, operand_storage.data(),
                               instruction.operand_count);
    return {operand_storage.data(), instruction.operand_count};
  }

  [[nodiscard]] bool has(ZydisInstructionAttributes attributes) const {
    return (instruction.attributes & attributes) != 0;
  }

  static const ZydisDecoder& decoder() {
    static const ZydisDecoder kDecoder = [] {
      ZydisDecoder made;
      ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
      // Processors without MPX run its encodings as no-ops, whatever their operands.
      ZydisDecoderEnableMode(&made, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
      return made;
    }();
    return kDecoder;
  }
};

inline Register general_register(ZydisRegister name) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  const bool is_general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
  return is_general ? Register(whole - ZYDIS_REGISTER_RAX) : kNoRegister;
}

inline RegisterSet written_registers(std::span<const ZydisDecodedOperand> operands) {
  RegisterSet written = 0;
  for (const ZydisDecodedOperand& operand : operands) {
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
      written |= only(general_register(operand.reg.value));
    }
  }
  return written;
}

// A base or an index that is no general register is left out.
inline Memory memory_of(const ZydisDecodedOperand& operand, bool has_32_bit_address) {
  return {
      .base = general_register(operand.mem.base),
      .displacement = operand.mem.disp.value,
      .index = general_register(operand.mem.index),
      .scale_shift = static_cast<std::uint8_t>(__builtin_ctz(std::max<int>(operand.mem.scale, 1))),
      .segment_prefix = operand.mem.segment == ZYDIS_REGISTER_FS ? kFsPrefix : std::uint8_t{0},
      .has_32_bit_address = has_32_bit_address};
}

}  // namespace callscope::engine
