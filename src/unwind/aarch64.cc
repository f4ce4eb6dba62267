#include <elf.h>

#include "unwind/architecture.h"

namespace callscope {
namespace {

CallBefore aarch64_call_before(Bytes code, std::uint64_t return_address) {
  if (code.size() < 4 || return_address % 4 != 0) return {};
  const std::uint32_t instruction = ByteReader(code.last(4)).u32();
  if (instruction >> 26U == 0b100101) {  // bl
    return {.direct_target =
                return_address - 4 + (static_cast<std::int32_t>(instruction << 6U) >> 4)};
  }
  // blr, and its forms that check a signature.
  return {.direct_target = {}, .may_be_indirect = (instruction & 0xfefff000) == 0xd63f0000};
}

std::optional<unsigned> aarch64_pushed_outside_frame(Bytes code) {
  if (code.size() < 4) return std::nullopt;
  const std::uint32_t instruction = ByteReader(code).u32();
  const bool is_return = instruction == 0xd65f03c0;
  const bool stores_frame_record = (instruction & 0xffc07fff) == 0xa9807bfd;
  return is_return || stores_frame_record ? std::optional(0U) : std::nullopt;
}

// x0 to x30, sp and pc are in the same order everywhere.
constexpr std::uint8_t kAarch64Slots[]{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                       11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                       22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
constexpr SignalTrampoline kAarch64Trampolines[]{{{"\x68\x11\x80\xd2\x01\0\0\xd4", 8}, 312}};

}  // namespace

const Architecture kAarch64{.name = "AArch64",
                            .elf_machine = EM_AARCH64,
                            .word_size = 8,
                            .code_address_mask = (1ULL << 48U) - 1,
                            .stack_pointer = 31,
                            .frame_pointer = 29,
                            .program_counter = 32,
                            .link_register = 30,
                            .status_slots = kAarch64Slots,
                            .context_slots = kAarch64Slots,
                            .perf_slots = kAarch64Slots,
                            .trampolines = kAarch64Trampolines,
                            .call_before = aarch64_call_before,
                            .pushed_outside_frame = aarch64_pushed_outside_frame};

}  // namespace callscope
