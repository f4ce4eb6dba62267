// x86-64 and i386, which encode calls and prologues alike.
#include <elf.h>

#include "unwind/architecture.h"

namespace callscope {
namespace {

using std::string_view_literals::operator""sv;

// The length of an instruction with the opcode 0xff, by the bytes that follow it.
std::size_t indirect_call_length(Bytes operand) {
  const auto modrm = std::to_integer<unsigned>(operand[0]);
  const unsigned mode = modrm >> 6U;
  if ((modrm >> 3U & 7U) != 2) return 0;
  if (mode == 3) return 2;
  const bool has_sib = (modrm & 7U) == 4;
  if (has_sib && operand.size() < 2) return 0;
  const unsigned base = (has_sib ? std::to_integer<unsigned>(operand[1]) : modrm) & 7U;
  const unsigned displacement = mode == 2 || (mode == 0 && base == 5) ? 4 : mode;
  return (has_sib ? 3 : 2) + displacement;
}

CallBefore x86_call_before(Bytes code, std::uint64_t return_address) {
  CallBefore call;
  if (code.size() >= 5 && code.last(5)[0] == std::byte{0xe8}) {
    call.direct_target = return_address + static_cast<std::int32_t>(ByteReader(code.last(4)).u32());
  }
  for (std::size_t length = 2; length <= code.size(); ++length) {
    call.may_be_indirect |= code.last(length)[0] == std::byte{0xff} &&
                            indirect_call_length(code.last(length - 1)) == length;
  }
  return call;
}

template <unsigned kWordSize>
std::optional<unsigned> x86_pushed_outside_frame(Bytes code) {
  // endbr, push %rbp, ret and rep ret.
  for (const std::string_view start : {"\xf3\x0f\x1e"sv, "\xc3"sv, "\xf3\xc3"sv}) {
    if (code_starts_with(code, start)) return 0;
  }
  const bool pushes = code_starts_with(code, "\x55");
  const Bytes rest = clamp_bytes(code, pushes ? 1 : 0, 3);
  if (kWordSize == 8 && !code_starts_with(rest, "\x48")) return std::nullopt;
  const Bytes move = rest.subspan(kWordSize == 8 ? 1 : 0);  // Both forms of mov %rsp, %rbp.
  if (!code_starts_with(move, "\x89\xe5") && !code_starts_with(move, "\x8b\xec")) {
    return std::nullopt;
  }
  return pushes ? 0 : kWordSize;
}

// rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip.
constexpr std::uint8_t kAmd64Status[]{10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16};
constexpr std::uint8_t kAmd64Context[]{13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};
constexpr std::uint8_t kAmd64Perf[]{0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8};
constexpr SignalTrampoline kAmd64Trampolines[]{{"\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv, 40},
                                               {"\xb8\x0f\0\0\0\x0f\x05"sv, 40}};

// eax, ecx, edx, ebx, esp, ebp, esi, edi, eip.
constexpr std::uint8_t kI386Status[]{6, 1, 2, 0, 15, 5, 3, 4, 12};
constexpr std::uint8_t kI386Context[]{11, 10, 9, 8, 7, 6, 5, 4, 14};
constexpr std::uint8_t kI386Perf[]{0, 2, 3, 1, 7, 6, 4, 5, 8};
// With and without SA_SIGINFO.
constexpr SignalTrampoline kI386Trampolines[]{{"\xb8\xad\0\0\0\xcd\x80"sv, 160},
                                              {"\x58\xb8\x77\0\0\0\xcd\x80"sv, 4}};

}  // namespace

const Architecture kAmd64{.name = "x86-64",
                          .elf_machine = EM_X86_64,
                          .word_size = 8,
                          .code_address_mask = ~0ULL,
                          .stack_pointer = 7,
                          .frame_pointer = 6,
                          .program_counter = 16,
                          .link_register = kNoRegister,
                          .status_slots = kAmd64Status,
                          .context_slots = kAmd64Context,
                          .perf_slots = kAmd64Perf,
                          .trampolines = kAmd64Trampolines,
                          .call_before = x86_call_before,
                          .pushed_outside_frame = x86_pushed_outside_frame<8>};

const Architecture kI386{.name = "i386",
                         .elf_machine = EM_386,
                         .word_size = 4,
                         .code_address_mask = 0xffffffff,
                         .stack_pointer = 4,
                         .frame_pointer = 5,
                         .program_counter = 8,
                         .link_register = kNoRegister,
                         .status_slots = kI386Status,
                         .context_slots = kI386Context,
                         .perf_slots = kI386Perf,
                         .trampolines = kI386Trampolines,
                         .call_before = x86_call_before,
                         .pushed_outside_frame = x86_pushed_outside_frame<4>};

}  // namespace callscope
