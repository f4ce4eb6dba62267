#include "engine/translate/assembler.h"

namespace callscope::engine {
namespace {

constexpr bool fits_8_bits(std::int64_t value) { return value == static_cast<std::int8_t>(value); }
constexpr int fields(int top, int middle, int low) {
  return top << 6 | (middle & 7) << 3 | (low & 7);
}

// The bits of a VEX or EVEX prefix that hold the high parts of these registers, inverted.
constexpr int vector_extensions(int reg, int base) {
  return (reg & 8) << 4 | (base & 8) << 2 | (reg & 16);
}

constexpr int kHasSib = 4;  // As the r/m field. As a SIB's index it means none.
constexpr int kNoBase = 5;

}  // namespace

void Assembler::prefix_and_opcode(Width width, int opcode, int reg, int index, int base) {
  const int rex =
      (width == Width::k64 ? 8 : 0) | (reg & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
  if (rex != 0) bytes({0x40 | rex});
  if (opcode > 0xff) bytes({opcode >> 8});
  bytes({opcode});
}

void Assembler::encode(Width width, int opcode, int reg, Register other) {
  prefix_and_opcode(width, opcode, reg, 0, other);
  bytes({fields(3, reg, other)});
}

void Assembler::encode(Width width, int opcode, int reg, const Memory& memory, int bytes_after) {
  if (memory.segment_prefix != 0) bytes({memory.segment_prefix});
  if (memory.has_32_bit_address) bytes({0x67});
  prefix_and_opcode(width, opcode, reg, memory.index, memory.base);
  if (memory.is_relative) {
    bytes({fields(0, reg, kNoBase)});
    value(static_cast<std::int32_t>(memory.displacement - as_word(here_ + 4 + bytes_after)));
    return;
  }
  const int index = memory.index == kNoRegister ? kHasSib : memory.index;
  if (memory.base == kNoRegister) {
    bytes({fields(0, reg, kHasSib), fields(memory.scale_shift, index, kNoBase)});
    value(static_cast<std::int32_t>(memory.displacement));
    return;
  }
  int mode = fits_8_bits(memory.displacement) ? 1 : 2;
  if (memory.displacement == 0 && (memory.base & 7) != kNoBase) mode = 0;
  if (memory.index != kNoRegister || (memory.base & 7) == kHasSib) {
    bytes({fields(mode, reg, kHasSib), fields(memory.scale_shift, index, memory.base)});
  } else {
    bytes({fields(mode, reg, memory.base)});
  }
  if (mode == 1) value(static_cast<std::int8_t>(memory.displacement));
  if (mode == 2) value(static_cast<std::int32_t>(memory.displacement));
}

void Assembler::arithmetic(Width width, int operation, const Memory& memory,
                           std::int32_t constant) {
  if (fits_8_bits(constant)) {
    encode(width, 0x83, operation, memory, 1);
    bytes({constant});
  } else {
    encode(width, 0x81, operation, memory, 4);
    value(constant);
  }
}

void Assembler::arithmetic(Width width, int operation, Register name, std::int32_t constant) {
  encode(width, fits_8_bits(constant) ? 0x83 : 0x81, operation, name);
  fits_8_bits(constant) ? bytes({constant}) : value(constant);
}

void Assembler::store_constant(const Memory& to, std::uint32_t constant) {
  encode(Width::k32, 0xc7, 0, to, 4);
  value(constant);
}

// The displacement is always long, because EVEX would scale a short one.
void Assembler::based_operand(int reg, const Memory& memory) {
  bytes({fields(2, reg, memory.base)});
  value(static_cast<std::int32_t>(memory.displacement));
}

void Assembler::store_32_bytes(const Memory& to, int vector) {
  bytes({0xc4, 0xe1 ^ vector_extensions(vector, to.base), 0x7e, 0x7f});  // vmovdqu
  based_operand(vector, to);
}

void Assembler::store_64_bytes(const Memory& to, int vector) {
  bytes({0x62, 0xf1 ^ vector_extensions(vector, to.base), 0xfe, 0x48, 0x7f});  // vmovdqu64
  based_operand(vector, to);
}

void Assembler::store_bit_mask(const Memory& to, int mask) {
  bytes({0xc4, 0xe1 ^ vector_extensions(mask, to.base), 0xf8, 0x91});  // kmovq
  based_operand(mask, to);
}

void Assembler::move_constant(Register to, std::uint64_t constant) {
  if (constant <= UINT32_MAX) {
    prefix_and_opcode(Width::k32, 0xb8 | (to & 7), 0, 0, to);
    value(static_cast<std::uint32_t>(constant));
  } else if (fits_32_bits(static_cast<std::int64_t>(constant))) {
    encode(Width::k64, 0xc7, 0, to);
    value(static_cast<std::uint32_t>(constant));
  } else {
    prefix_and_opcode(Width::k64, 0xb8 | (to & 7), 0, 0, to);
    value(constant);
  }
}

void Assembler::compare_memory(Address left, const Memory& right, std::size_t count) {
  const Width width = count == 8 ? Width::k64 : Width::k32;
  const int is_wide = count == 1 ? 0 : 1;
  if (count == 2) bytes({0x66});
  prefix_and_opcode(width, 0xa0 | is_wide, 0, 0, 0);
  value(left);
  if (count == 2) bytes({0x66});
  encode(width, 0x3a | is_wide, kRax, right);
}

void Assembler::compare_byte(const Memory& left, std::uint8_t constant) {
  encode(Width::k32, 0x80, 7, left, 1);
  value(constant);
}

void Assembler::return_and_drop(std::uint16_t argument_bytes) {
  if (argument_bytes == 0) {
    bytes({0xc3});
  } else {
    bytes({0xc2});
    value(argument_bytes);
  }
}

HostCode Assembler::branch(std::initializer_list<int> opcode, const std::uint8_t* target) {
  bytes(opcode);
  HostCode displacement = here_;
  value(static_cast<std::int32_t>(target - (here_ + 4)));
  return displacement;
}

void Assembler::keep_patchable(int opcode_bytes) {
  while (as_word(here_ + opcode_bytes) % 64 > 60) bytes({0x90});
}

void Assembler::retarget(HostCode displacement, const std::uint8_t* target) {
  const auto distance = static_cast<std::int32_t>(target - (displacement + 4));
  asm volatile("movl %1, (%0)" : : "r"(displacement), "r"(distance) : "memory");
}

}  // namespace callscope::engine
