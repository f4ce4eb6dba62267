#include "symbols/call_frames.h"

#include <dwarf.h>
#include <elf.h>

namespace callscope {
namespace {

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

PointerData loaded_at(const ElfFile& binary, std::uint64_t address) {
  return {binary.reader(binary.loaded_from(address)), address, binary.address_size()};
}

}  // namespace

std::uint64_t PointerData::read_pointer(ByteReader& from, std::uint8_t encoding) const {
  const unsigned base = encoding & 0xf0U;
  if (base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel) {
    throw MalformedData("unsupported pointer encoding {:#x}", encoding);
  }
  const std::uint64_t origin = base == DW_EH_PE_pcrel ? address + from.offset() : 0;
  const std::uint64_t pointer = origin + read_encoded(from, encoding, address_size);
  return address_size == 4 ? static_cast<std::uint32_t>(pointer) : pointer;
}

PointerData find_eh_frame_header(const ElfFile& binary) {
  const ElfSegment* segment = binary.segment_of_type(PT_GNU_EH_FRAME);
  if (segment == nullptr || segment->file_size == 0) return {};
  return loaded_at(binary, segment->address);
}

CallFrameSection CallFrameSection::eh_frame_of(const ElfFile& binary) {
  CallFrameSection frames;
  if (const ElfSection* section = binary.section_named(".eh_frame")) {
    frames.data_ = {binary.reader(section->bytes), section->address, binary.address_size()};
  } else if (const PointerData header = find_eh_frame_header(binary);
             !header.reader.at_end() && binary.sections().empty()) {
    ByteReader pointer = header.reader.at(4);
    frames.data_ = loaded_at(binary, header.read_pointer(pointer, header.reader.at(1).u8()));
    // Only a section's size tells that more can follow a terminator.
    frames.ends_at_terminator_ = true;
  }
  return frames;
}

CallFrameSection CallFrameSection::debug_frame_of(const ElfFile& holder, Bytes plain) {
  CallFrameSection frames;
  frames.data_ = {holder.reader(plain), 0, holder.address_size()};
  frames.is_debug_frame_ = true;
  return frames;
}

std::optional<std::uint64_t> CallFrameSection::read_common_offset(Record& record) const {
  if (is_debug_frame_) {
    const std::uint64_t offset = record.body.number(record.offset_size);
    const std::uint64_t all_ones = ~std::uint64_t{0} >> (64 - 8 * record.offset_size);
    return offset == all_ones ? std::nullopt : std::optional(offset);
  }
  const std::uint64_t position = record.body.offset();
  const std::uint32_t distance = record.body.u32();
  return distance == 0 ? std::nullopt : std::optional(position - distance);
}

void CallFrameSection::read_common_entry(std::uint64_t offset) {
  ByteReader section = data_.reader.at(offset);
  Record record = take_record(section);
  if (read_common_offset(record)) throw MalformedData("there is no CIE at offset {:#x}", offset);
  ByteReader& body = record.body;
  const std::uint8_t version = body.u8();
  const std::string_view augmentation = body.string();
  CommonFrameEntry common{.offset = offset,
                          .has_augmentation_data = augmentation.starts_with('z'),
                          .is_signal_frame = augmentation.find('S') != std::string_view::npos};
  if (augmentation == "eh") body.skip(data_.address_size);
  if (version >= 4) body.skip(2);  // The sizes of an address and of a segment selector.
  common.code_alignment = body.uleb();
  common.data_alignment = body.sleb();
  common.return_register = version == 1 ? body.u8() : body.uleb();
  if (common.has_augmentation_data) {
    ByteReader extras = body.take(body.uleb());
    for (const char letter : augmentation) {
      if (letter == 'R') common.pointer_encoding = extras.u8();
      if (letter == 'L') extras.skip(1);
      if (letter == 'P') read_encoded(extras, extras.u8(), data_.address_size);
    }
  }
  common.instructions = body;
  common_ = common;
}

std::optional<FrameDescription> CallFrameSection::next_description(std::uint64_t& offset) {
  for (ByteReader section = data_.reader.at(offset); !section.at_end();) {
    FrameDescription description{.offset = section.offset()};
    Record record = take_record(section);
    ByteReader& body = record.body;
    if (body.at_end() && ends_at_terminator_) break;
    const auto common_offset = body.at_end() ? std::nullopt : read_common_offset(record);
    if (!common_offset) continue;
    if (*common_offset != common_.offset) read_common_entry(*common_offset);
    description.start = data_.read_pointer(body, common_.pointer_encoding);
    description.end =
        description.start + read_encoded(body, common_.pointer_encoding, data_.address_size);
    if (common_.has_augmentation_data) body.skip(body.uleb());
    description.instructions = body;
    offset = section.offset();
    return description;
  }
  return std::nullopt;
}

}  // namespace callscope
