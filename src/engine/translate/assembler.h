// Encodes the few instructions that counting needs. Zydis's encoder is far slower than
// translation can afford, and picks wrong forms for some branches.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "engine/runtime/failure.h"
#include "engine/runtime/registers.h"
#include "engine/runtime/system_call.h"

namespace callscope::engine {

using HostCode = std::uint8_t*;

inline constexpr std::size_t kCacheLineBytes = 64;

constexpr bool fits_32_bits(std::int64_t value) {
  return value == static_cast<std::int32_t>(value);
}

struct Memory {
  Register base = kNoRegister;
  std::int64_t displacement = 0;  // The whole address if `is_relative`.
  Register index = kNoRegister;
  std::uint8_t scale_shift = 0;
  std::uint8_t segment_prefix = 0;
  bool is_relative = false;
  bool has_32_bit_address = false;
};

inline constexpr std::uint8_t kFsPrefix = 0x64;
inline constexpr std::uint8_t kGsPrefix = 0x65;

inline Memory at(Register base, std::int64_t displacement = 0) { return {base, displacement}; }
// Within 2 GB of the code.
inline Memory nearby(const void* address) {
  return {.displacement = static_cast<std::int64_t>(as_word(address)), .is_relative = true};
}

enum Condition : std::uint8_t {
  kBelow = 2,
  kAboveOrEqual = 3,
  kEqual = 4,
  kNotEqual = 5,
  kAbove = 7,
  kSign = 8,
  kOddParity = 11,
};
constexpr Condition opposite(Condition condition) { return Condition(condition ^ 1); }

enum class Width : std::uint8_t { k32, k64 };

// Appends to one stretch of the code cache.
class Assembler {
 public:
  Assembler(HostCode start, std::size_t capacity)
      : start_(start), here_(start), end_(start + capacity) {}

  [[nodiscard]] HostCode start() const { return start_; }
  [[nodiscard]] HostCode here() const { return here_; }
  // Whether the next instruction can address `target` relative to rip.
  [[nodiscard]] bool reaches(Address target) const {
    constexpr std::int64_t kMargin = 64;
    const auto distance = static_cast<std::int64_t>(target - as_word(here_));
    return fits_32_bits(distance + kMargin) && fits_32_bits(distance - kMargin);
  }
  void rewind(std::size_t count) { here_ -= count; }
  // No single translation comes near this margin, so bytes are written unchecked.
  void check_room() const {
    if (end_ - here_ < (1 << 20)) fail("the program generated more code than can be counted");
  }

  void bytes(std::initializer_list<int> values) {
    for (const int value : values) *here_++ = static_cast<std::uint8_t>(value);
  }
  void copy(const void* source, std::size_t count) {
    std::memcpy(here_, source, count);
    here_ += count;
  }
  template <typename T>
  void value(T number) {
    copy(&number, sizeof number);
  }
  void align(std::size_t unit) {
    while (as_word(here_) % unit != 0) bytes({0xcc});
  }

  void load(Register to, const Memory& from, Width width = Width::k64) {
    encode(width, 0x8b, to, from);
  }
  void store(const Memory& to, Register from, Width width = Width::k64) {
    encode(width, 0x89, from, to);
  }
  void store_constant(const Memory& to, std::uint32_t constant);
  void set_if(Condition condition, const Memory& byte) {
    encode(Width::k32, 0x0f90 | condition, 0, byte);
  }
  // A `ymm`, a `zmm` and a `k` register, to an address with only a base.
  void store_32_bytes(const Memory& to, int vector);
  void store_64_bytes(const Memory& to, int vector);
  void store_bit_mask(const Memory& to, int mask);
  void move(Register to, Register from, Width width = Width::k64) { encode(width, 0x8b, to, from); }
  void move_constant(Register to, std::uint64_t constant);
  void zero_extend_16(Register to, Register from) { encode(Width::k32, 0x0fb7, to, from); }
  void load_address(Register to, const Memory& from, Width width = Width::k64) {
    encode(width, 0x8d, to, from);
  }
  void push(const Memory& from) { encode(Width::k32, 0xff, 6, from); }
  void push(Register from) { bytes({0x40 | from >> 3, 0x50 | (from & 7)}); }
  // These two are not for the low bytes of rsp to rdi.
  void zero_extend_8(Register to, Register from) { encode(Width::k32, 0x0fb6, to, from); }
  void set_if(Condition condition, Register to) { encode(Width::k32, 0x0f90 | condition, 0, to); }
  void pop(Register to) { bytes({0x40 | to >> 3, 0x58 | (to & 7)}); }

  void read_fs(Register to) { segment_base(0, to); }
  void read_gs(Register to) { segment_base(1, to); }
  void write_gs(Register from) { segment_base(3, from); }

  // These change the flags.
  void clear(Register name) { encode(Width::k32, 0x33, name, name); }
  void increment(const Memory& counter) { encode(Width::k64, 0xff, 0, counter); }
  void add(Register to, const Memory& from) { encode(Width::k64, 0x03, to, from); }
  void add(const Memory& to, Register from) { encode(Width::k64, 0x01, from, to); }
  void add(Register to, Register from) { encode(Width::k64, 0x03, to, from); }
  void add_constant(const Memory& to, std::int32_t constant, Width width = Width::k64) {
    arithmetic(width, 0, to, constant);
  }
  void subtract(Register to, Register from, Width width) { encode(width, 0x2b, to, from); }
  void add_byte_with_carry(const Memory& to, int constant) {
    encode(Width::k32, 0x80, 2, to, 1);
    bytes({constant});
  }
  void add_constant(Register to, std::int32_t constant) { arithmetic(Width::k64, 0, to, constant); }
  void and_constant(Register to, std::int32_t constant, Width width = Width::k32) {
    arithmetic(width, 4, to, constant);
  }
  void flip_bits(Register name, std::int32_t bits) { arithmetic(Width::k32, 6, name, bits); }
  void compare_constant(Register left, std::int32_t constant) {
    arithmetic(Width::k64, 7, left, constant);
  }
  // These two are not for rsp to rdi.
  void double_low_byte(Register name) { encode(Width::k32, 0x00, name, name); }
  void test_low_byte(Register name, int mask) {
    encode(Width::k32, 0xf6, 0, name);
    bytes({mask});
  }
  void subtract(Register to, const Memory& from) { encode(Width::k64, 0x2b, to, from); }
  void bitwise_and(Register to, const Memory& from) { encode(Width::k32, 0x23, to, from); }
  void multiply(Register to, Register from, std::uint32_t constant) {
    encode(Width::k32, 0x69, to, from);
    value(constant);
  }
  void shift_left(Register name, int count) {
    encode(Width::k32, 0xc1, 4, name);
    bytes({count});
  }
  void shift_right(Register name, int count) {
    encode(Width::k32, 0xc1, 5, name);
    bytes({count});
  }
  void test(Register name) { encode(Width::k64, 0x85, name, name); }
  void compare(Register left, const Memory& right) { encode(Width::k64, 0x3b, left, right); }
  void compare_constant(const Memory& left, std::int32_t constant, Width width = Width::k64) {
    arithmetic(width, 7, left, constant);
  }
  // Compares 1, 2, 4 or 8 bytes, through rax.
  void compare_memory(Address left, const Memory& right, std::size_t count);
  void compare_byte(const Memory& left, std::uint8_t constant);

  // Moves the status flags into ax, and back.
  void flags_to_ax() { bytes({0x9f, 0x0f, 0x90, 0xc0}); }  // lahf; seto al
  void flags_from_ax() { bytes({0x04, 0x7f, 0x9e}); }      // add al, 0x7f; sahf

  // Each returns where its 32-bit displacement lies, for retarget().
  HostCode jump(const std::uint8_t* target) { return branch({0xe9}, target); }
  HostCode call(const std::uint8_t* target) { return branch({0xe8}, target); }
  HostCode jump_if(Condition condition, const std::uint8_t* target) {
    return branch({0x0f, 0x80 | condition}, target);
  }
  void jump(const Memory& target) { encode(Width::k32, 0xff, 4, target); }
  void call(const Memory& target) { encode(Width::k32, 0xff, 2, target); }
  void call(Register target) { encode(Width::k32, 0xff, 2, target); }
  void return_and_drop(std::uint16_t argument_bytes);

  // A branch with an 8-bit displacement, to be ended by land().
  HostCode short_branch(std::initializer_list<int> opcode) {
    bytes(opcode);
    bytes({0});
    return here_;
  }
  void land(HostCode after_branch) const {
    after_branch[-1] = static_cast<std::uint8_t>(here_ - after_branch);
  }

  // Pads so that the displacement after `opcode_bytes` lies within one cache line, where other
  // threads see a change to it whole or not at all.
  void keep_patchable(int opcode_bytes);
  static void retarget(HostCode displacement, const std::uint8_t* target);

 private:
  void encode(Width width, int opcode, int reg, const Memory& memory, int bytes_after = 0);
  void encode(Width width, int opcode, int reg, Register other);
  void segment_base(int operation, Register name) {
    bytes({0xf3});
    encode(Width::k64, 0x0fae, operation, name);
  }
  void based_operand(int reg, const Memory& memory);
  void prefix_and_opcode(Width width, int opcode, int reg, int index, int base);
  void arithmetic(Width width, int operation, const Memory& memory, std::int32_t constant);
  void arithmetic(Width width, int operation, Register name, std::int32_t constant);
  HostCode branch(std::initializer_list<int> opcode, const std::uint8_t* target);

  HostCode start_;
  HostCode here_;
  HostCode end_;
};

}  // namespace callscope::engine
