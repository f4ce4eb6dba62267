#include "symbols/code_layout.h"

#include <elf.h>

namespace callscope {

std::vector<CodeSection> find_code_sections(const ElfFile& binary) {
  std::vector<CodeSection> code;
  for (const ElfSection& section : binary.sections()) {
    if ((section.flags & SHF_EXECINSTR) == 0) continue;
    code.push_back({section.address, section.address + section.size, section.name});
  }
  if (code.empty()) {
    for (const ElfSegment& segment : binary.segments()) {
      if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
      code.push_back({segment.address, segment.address + segment.file_size, {}});
    }
  }
  return cut_overlaps(std::move(code));
}

std::uint64_t debug_file_bias(const ElfFile& binary, const ElfFile& debug_file) {
  // Prelink also moves .text within its segment, so segments are only the last resort.
  const ElfSection* text = binary.section_named(".text");
  const ElfSection* debug_text = debug_file.section_named(".text");
  if (text != nullptr && debug_text != nullptr) return text->address - debug_text->address;
  const ElfSegment* first = binary.segment_of_type(PT_LOAD);
  const ElfSegment* debug_first = debug_file.segment_of_type(PT_LOAD);
  return first != nullptr && debug_first != nullptr ? first->address - debug_first->address : 0;
}

}  // namespace callscope
