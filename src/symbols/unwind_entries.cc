#include "symbols/unwind_entries.h"

#include <dwarf.h>

#include "symbols/call_frames.h"

namespace callscope {
namespace {

// The CIE holds the rules at a function's entry, so a true function first advances or is empty.
bool describes_frame(std::uint8_t first_instruction) {
  return (first_instruction & 0xc0U) == DW_CFA_offset || first_instruction == DW_CFA_def_cfa ||
         first_instruction == DW_CFA_def_cfa_offset ||
         first_instruction == DW_CFA_def_cfa_register ||
         first_instruction == DW_CFA_def_cfa_expression || first_instruction == DW_CFA_expression;
}

}  // namespace

void read_unwind_entries(const ElfFile& binary, std::vector<UnwindEntry>& entries) {
  CallFrameSection section = CallFrameSection::eh_frame_of(binary);
  constexpr std::size_t kSmallestDescription = 20;
  entries.reserve(section.data().reader.remaining() / kSmallestDescription);
  for (std::uint64_t offset = 0; auto description = section.next_description(offset);) {
    const bool is_signal_frame = section.common().is_signal_frame;
    ByteReader& instructions = description->instructions;
    UnwindEntry entry{
        description->start, description->end,
        !is_signal_frame && !instructions.at_end() && describes_frame(instructions.u8())};
    // A signal trampoline's entry starts a byte early, for unwinders that look up "address - 1".
    if (is_signal_frame && entry.start % 2 == 1) ++entry.start;
    if (entry.start < entry.end) entries.push_back(entry);
  }
}

}  // namespace callscope
