#include "unwind/unwind_tables.h"

#include <dwarf.h>

#include "symbols/address_ranges.h"
#include "symbols/code_layout.h"
#include "symbols/decompress.h"

namespace callscope {

void UnwindTables::Table::build_index() {
  try {
    for (std::uint64_t offset = 0; const auto description = section.next_description(offset);) {
      // The linker leaves the descriptions of dropped functions at address 0.
      if (description->start != 0 && description->start < description->end) {
        index.push_back({description->start, description->offset});
      }
    }
  } catch (const MalformedData&) {
    sort_by_start(index);  // The part before the damage serves later lookups.
    throw;
  }
  sort_by_start(index);
}

std::optional<FrameRule> UnwindTables::Table::rule_in_description(std::uint64_t offset,
                                                                  std::uint64_t address) {
  const auto description = section.next_description(offset);
  if (!description || address < description->start || address >= description->end) {
    return std::nullopt;
  }
  return find_frame_rule(section, *description, address);
}

std::optional<FrameRule> UnwindTables::Table::find(std::uint64_t address) {
  const std::size_t started = count_started(index, address - bias);
  if (started == 0) return std::nullopt;
  return rule_in_description(index[started - 1].offset, address - bias);
}

void UnwindTables::open_eh_frame() {
  eh_frame_ = Table{};
  eh_frame_->section = CallFrameSection::eh_frame_of(binary_);
  const PointerData header = find_eh_frame_header(binary_);
  ByteReader reader = header.reader;
  if (reader.remaining() >= 12 && reader.u8() == 1) {
    const std::uint8_t pointer_encoding = reader.u8();
    if (reader.u8() == DW_EH_PE_udata4 && reader.u8() == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
      header.read_pointer(reader, pointer_encoding);
      const std::uint64_t size = std::uint64_t{reader.u32()} * 8;
      if (size <= reader.remaining()) linker_index_ = reader.bytes(size);
      header_address_ = header.address;
    }
  }
  if (linker_index_.empty()) eh_frame_->build_index();
}

std::optional<FrameRule> UnwindTables::find_in_eh_frame(std::uint64_t address) {
  if (!eh_frame_) open_eh_frame();
  if (linker_index_.empty()) return eh_frame_->find(address);
  const ByteReader pairs = binary_.reader(linker_index_);
  const auto address_in = [&](std::size_t word) {
    return header_address_ + static_cast<std::int32_t>(pairs.at(word * 4).u32());
  };
  std::size_t started = 0;
  for (std::size_t end = linker_index_.size() / 8; started < end;) {
    const std::size_t middle = (started + end) / 2;
    if (address_in(2 * middle) <= address) {
      started = middle + 1;
    } else {
      end = middle;
    }
  }
  if (started == 0) return std::nullopt;
  return eh_frame_->rule_in_description(
      address_in(2 * started - 1) - eh_frame_->section.data().address, address);
}

void UnwindTables::open_debug_frame() {
  debug_frame_ = Table{};
  for (const ElfFile* holder : {&binary_, debug_file_}) {
    const ElfSection* section = holder == nullptr ? nullptr : holder->debug_section("frame");
    if (section == nullptr) continue;
    if (is_compressed(*section)) decompressed_ = decompress_section(*holder, *section);
    debug_frame_->section = CallFrameSection::debug_frame_of(
        *holder, is_compressed(*section) ? decompressed_.bytes() : section->bytes);
    debug_frame_->bias = debug_file_bias(binary_, *holder);
    return debug_frame_->build_index();
  }
}

std::optional<FrameRule> UnwindTables::find_in_debug_frame(std::uint64_t address) {
  if (!debug_frame_) open_debug_frame();
  return debug_frame_->find(address);
}

}  // namespace callscope
