#include "symbols/unwind_entries.h"

#include <dwarf.h>
#include <elf.h>

namespace callscope {
namespace {

// Data that holds encoded pointers, which may be relative to where they are loaded.
struct LoadedData {
  ByteReader reader;
  std::uint64_t address = 0;
  unsigned address_size = 8;
};

// What frame descriptions take from their common information entry (CIE).
struct CommonEntry {
  std::uint64_t offset = ~std::uint64_t{0};
  std::uint8_t pointer_encoding = DW_EH_PE_absptr;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
};

std::uint64_t read_encoded(ByteReader& reader, std::uint8_t encoding, unsigned address_size) {
  switch (encoding & 0x0fU) {
    case DW_EH_PE_absptr:
      return reader.number(address_size);
    case DW_EH_PE_uleb128:
      return reader.uleb();
    case DW_EH_PE_sleb128:
      return reader.sleb();
    case DW_EH_PE_udata2:
      return reader.u16();
    case DW_EH_PE_sdata2:
      return static_cast<std::int16_t>(reader.u16());
    case DW_EH_PE_udata4:
      return reader.u32();
    case DW_EH_PE_sdata4:
      return static_cast<std::int32_t>(reader.u32());
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return reader.u64();
    default:
      throw MalformedData("unknown pointer encoding {:#x}", encoding);
  }
}

std::uint64_t read_pointer(ByteReader& reader, std::uint8_t encoding, const LoadedData& data) {
  const unsigned base = encoding & 0xf0U;
  if (base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel) {
    throw MalformedData("unsupported pointer encoding {:#x}", encoding);
  }
  const std::uint64_t origin = base == DW_EH_PE_pcrel ? data.address + reader.offset() : 0;
  const std::uint64_t pointer = origin + read_encoded(reader, encoding, data.address_size);
  return data.address_size == 4 ? static_cast<std::uint32_t>(pointer) : pointer;
}

LoadedData find_eh_frame(const ElfFile& binary) {
  const auto loaded_at = [&binary](std::uint64_t address, Bytes bytes) {
    return LoadedData{binary.reader(bytes), address, binary.address_size()};
  };
  if (const ElfSection* section = binary.section_named(".eh_frame")) {
    return loaded_at(section->address, section->bytes);
  }
  const ElfSegment* segment = binary.segment_of_type(PT_GNU_EH_FRAME);
  if (segment == nullptr || segment->file_size == 0 || !binary.sections().empty()) return {};
  const LoadedData header = loaded_at(segment->address, binary.loaded_from(segment->address));
  ByteReader pointer = header.reader.at(4);
  const std::uint64_t address = read_pointer(pointer, header.reader.at(1).u8(), header);
  return loaded_at(address, binary.loaded_from(address));
}

CommonEntry read_common_entry(const LoadedData& data, std::uint64_t offset) {
  ByteReader section = data.reader.at(offset);
  ByteReader body = take_record(section).body;
  if (body.u32() != 0) throw MalformedData("there is no CIE at offset {:#x}", offset);
  const std::uint8_t version = body.u8();
  const std::string_view augmentation = body.string();
  CommonEntry common{.offset = offset, .has_augmentation_data = augmentation.starts_with('z')};
  if (!common.has_augmentation_data) return common;

  if (version >= 4) body.skip(2);          // The sizes of an address and of a segment selector.
  body.uleb();                             // Code alignment.
  body.sleb();                             // Data alignment.
  version == 1 ? body.u8() : body.uleb();  // The return address register.
  body = body.take(body.uleb());
  for (const char letter : augmentation) {
    if (letter == 'R') common.pointer_encoding = body.u8();
    if (letter == 'L') body.skip(1);
    if (letter == 'P') read_encoded(body, body.u8(), data.address_size);
    if (letter == 'S') common.is_signal_frame = true;
  }
  return common;
}

// The CIE holds the rules at a function's entry, so a true function first advances or is empty.
bool describes_frame(std::uint8_t first_instruction) {
  return (first_instruction & 0xc0U) == DW_CFA_offset || first_instruction == DW_CFA_def_cfa ||
         first_instruction == DW_CFA_def_cfa_offset ||
         first_instruction == DW_CFA_def_cfa_register ||
         first_instruction == DW_CFA_def_cfa_expression || first_instruction == DW_CFA_expression;
}

UnwindEntry read_description(ByteReader body, const CommonEntry& common, const LoadedData& data) {
  UnwindEntry entry;
  entry.start = read_pointer(body, common.pointer_encoding, data);
  entry.end = entry.start + read_encoded(body, common.pointer_encoding, data.address_size);
  // A signal trampoline's entry starts a byte early, for unwinders that look up "address - 1".
  if (common.is_signal_frame && entry.start % 2 == 1) ++entry.start;
  if (common.has_augmentation_data) body.skip(body.uleb());
  entry.starts_inside_frame =
      !common.is_signal_frame && !body.at_end() && describes_frame(body.u8());
  return entry;
}

}  // namespace

void read_unwind_entries(const ElfFile& binary, std::vector<UnwindEntry>& entries) {
  const LoadedData data = find_eh_frame(binary);
  ByteReader section = data.reader;
  constexpr std::size_t kSmallestDescription = 20;
  entries.reserve(section.remaining() / kSmallestDescription);
  CommonEntry common;
  while (!section.at_end()) {
    ByteReader body = take_record(section).body;
    if (body.at_end()) {
      // A terminator. Only a section's size tells that more can follow.
      if (binary.sections().empty()) break;
      continue;
    }
    const std::uint64_t position = body.offset();
    const std::uint32_t distance_to_common = body.u32();
    if (distance_to_common == 0) continue;
    if (position - distance_to_common != common.offset) {
      common = read_common_entry(data, position - distance_to_common);
    }
    const UnwindEntry entry = read_description(body, common, data);
    if (entry.start < entry.end) entries.push_back(entry);
  }
}

}  // namespace callscope
