#include "engine/translate/instruction.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <tuple>

namespace callscope::engine {
namespace {

constexpr std::size_t kLongestInstruction = 15;

auto facts_of(const Instruction& it) {
  return std::make_tuple(it.target, it.parkable_used, it.parkable_written, it.flags_read,
                         it.flags_overwritten, it.length, it.flow, it.opcode,
                         it.relative_modrm_offset, it.popped, it.extends_base, it.extends_index,
                         it.has_32_bit_address, it.repeats_while_equal, it.repeats_while_different,
                         it.loads_stack_pointer, it.uses_gs, it.pushes, it.replaces_return_address);
}

// With no byte to spare after an instruction, its form is not looked up.
TEST(Instruction, ARememberedFormSaysWhatTheDecoderDoes) {
  constexpr auto kCommon = std::to_array<std::uint8_t>(
      {0x00, 0x05, 0x0f, 0x20, 0x24, 0x41, 0x48, 0x66, 0x67, 0x89, 0xc1, 0xc2, 0xe0, 0xf3});
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto any_byte = [&] {
    return random() % 2 == 0 ? kCommon[random() % kCommon.size()] : random() % 256;
  };
  alignas(64) std::array<std::uint8_t, 64> bytes{};
  const Address start = as_word(bytes.data());
  for (int round = 0; round < 200'000; ++round) {
    // Keeping the first few bytes makes instructions that differ only in their later ones.
    std::generate(bytes.begin() + static_cast<int>(random() % 5),
                  bytes.begin() + kLongestInstruction, any_byte);
    const Instruction alone = decode(start, start + kLongestInstruction);
    if (!alone.can_run()) continue;
    ASSERT_EQ(facts_of(decode(start, start + bytes.size())), facts_of(alone))
        << testing::PrintToString(bytes);
  }
}

}  // namespace
}  // namespace callscope::engine
