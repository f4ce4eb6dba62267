#include "report/disassembler.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

#include <array>

#include "support/error.h"

namespace callscope {
namespace {

// Loaded on first use: Debian ships no archive, and linking it would slow the start of every run.
template <typename Function>
Function* zydis_function(const char* name) {
  static const std::string kLibrary = format_text(
      "libZydis.so.{}.{}", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
  static void* const kHandle = dlopen(kLibrary.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const function = kHandle == nullptr ? nullptr : dlsym(kHandle, name);
  if (function == nullptr) throw Error("cannot load {}. Install Zydis", kLibrary);
  return reinterpret_cast<Function*>(function);
}

#define CALLSCOPE_ZYDIS(name) zydis_function<decltype(name)>(#name)

}  // namespace

struct Disassembler::Parts {
  decltype(ZydisDecoderDecodeFull)* decode = CALLSCOPE_ZYDIS(ZydisDecoderDecodeFull);
  decltype(ZydisFormatterFormatInstruction)* format =
      CALLSCOPE_ZYDIS(ZydisFormatterFormatInstruction);
  ZydisDecoder decoder{};
  ZydisFormatter formatter{};
};

Disassembler::Disassembler(unsigned address_size, Syntax syntax)
    : parts_(std::make_unique<Parts>()) {
  const bool is_64_bit = address_size == 8;
  const auto start_decoder = CALLSCOPE_ZYDIS(ZydisDecoderInit);
  const auto start_formatter = CALLSCOPE_ZYDIS(ZydisFormatterInit);
  const auto set = CALLSCOPE_ZYDIS(ZydisFormatterSetProperty);
  start_decoder(&parts_->decoder,
                is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  start_formatter(&parts_->formatter,
                  syntax == Syntax::kAtt ? ZYDIS_FORMATTER_STYLE_ATT : ZYDIS_FORMATTER_STYLE_INTEL);
  set(&parts_->formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  set(&parts_->formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
  for (const auto padding : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                             ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
    set(&parts_->formatter, padding, ZYDIS_PADDING_DISABLED);
  }
}

Disassembler::~Disassembler() = default;

Disassembler::Instruction Disassembler::decode(Bytes code, std::uint64_t address) const {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
  std::array<char, 256> text{};
  const bool is_good =
      ZYAN_SUCCESS(parts_->decode(&parts_->decoder, code.data(), code.size(), &instruction,
                                  operands.data())) &&
      ZYAN_SUCCESS(parts_->format(&parts_->formatter, &instruction, operands.data(),
                                  instruction.operand_count_visible, text.data(), text.size(),
                                  address, nullptr));
  return is_good ? Instruction{text.data(), instruction.length} : Instruction{"(bad)", 1};
}

}  // namespace callscope
