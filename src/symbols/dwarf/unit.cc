#include "symbols/dwarf/unit.h"

#include <dwarf.h>

namespace callscope::dwarf {
namespace {

UnitHeader read_header(std::uint64_t start, Record record) {
  ByteReader& body = record.body;
  UnitHeader header;
  header.start = start;
  header.end = body.offset() + body.remaining();
  header.format.offset_size = record.offset_size;
  header.format.version = body.u16();
  if (header.format.version < 2 || header.format.version > 5) {
    throw MalformedData("the unit at offset {:#x} has version {}", start, header.format.version);
  }
  if (header.format.version == 5) {
    header.type = body.u8();
    header.format.address_size = body.u8();
    header.abbreviations = body.number(record.offset_size);
  } else {
    header.type = DW_UT_compile;
    header.abbreviations = body.number(record.offset_size);
    header.format.address_size = body.u8();
  }
  if (header.format.address_size != 4 && header.format.address_size != 8) {
    throw MalformedData("the unit at offset {:#x} has addresses of {} bytes", start,
                        header.format.address_size);
  }
  if (header.type == DW_UT_skeleton || header.type == DW_UT_split_compile) {
    header.split_id = body.u64();
  }
  header.entries = body;
  return header;
}

bool is_address_index(std::uint64_t form) {
  return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
         (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

// A split unit states no bases: its tables start right after their headers.
std::uint64_t base_or_header_size(const Value& base, Format format, unsigned size_after_length) {
  if (base) return base.number;
  return format.version < 5 ? 0 : (format.offset_size == 8 ? 12 : 4) + size_after_length;
}

}  // namespace

UnitList::UnitList(const Sections& sections, UnitList* supplement, Problems& problems)
    : sections_(sections), supplement_(supplement) {
  const std::string& path = sections.file->path();
  ByteReader info = sections.read(sections.info);
  problems.attempt(path, ".debug_info", [&] {
    while (!info.at_end()) {
      const std::uint64_t start = info.offset();
      const Record record = take_record(info);
      if (record.body.at_end()) continue;  // Padding.
      problems.attempt(path, ".debug_info", [&] {
        const UnitHeader header = read_header(start, record);
        if (header.type != DW_UT_type && header.type != DW_UT_split_type)
          headers_.push_back(header);
      });
    }
  });
  units_.resize(headers_.size());
}

std::optional<std::uint32_t> UnitList::index_holding(std::uint64_t offset) const {
  const UnitHeader* header = find_range(headers_, offset);
  if (header == nullptr) return std::nullopt;
  return header - headers_.data();
}

Unit& UnitList::unit(std::uint32_t index) {
  if (!units_[index]) units_[index] = std::make_unique<Unit>(*this, headers_[index]);
  return *units_[index];
}

EntryDecoder& UnitList::decoder_for(const UnitHeader& header) {
  const Format format = header.format;
  return decoders_
      .try_emplace({header.abbreviations, format.version, format.address_size, format.offset_size},
                   sections_.read(sections_.abbrev, header.abbreviations), format)
      .first->second;
}

Unit::Unit(UnitList& list, const UnitHeader& header)
    : list_(list), header_(header), decoder_(list.decoder_for(header)) {
  ByteReader entries = header.entries;
  if (const Abbreviation* abbreviation = decoder_.begin_entry(entries)) {
    root_ = decoder_.read_root(*abbreviation, entries);
  }
}

const Sections& Unit::sections() const { return list_.sections(); }

std::uint64_t Unit::split_id() const {
  return root_.split_id ? root_.split_id.number : header_.split_id;
}

void Unit::attach_to(const Unit& skeleton) { skeleton_ = &skeleton; }

std::uint64_t Unit::offset_at_index(Bytes section, std::uint64_t base, std::uint64_t index) const {
  const unsigned size = header_.format.offset_size;
  return sections().read(section, base + index * size).number(size);
}

std::string_view Unit::string(const Value& value) const {
  const auto at = [](Bytes section, std::uint64_t offset) {
    if (offset >= section.size()) throw MalformedData("there is no string at offset {:#x}", offset);
    return string_at(section, offset);
  };
  switch (value.form) {
    case DW_FORM_strp:
      return at(sections().str, value.number);
    case DW_FORM_line_strp:
      return at(sections().line_str, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      return list_.supplement() == nullptr ? ""
                                           : at(list_.supplement()->sections().str, value.number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
      const std::uint64_t base = base_or_header_size(root_.str_offsets_base, header_.format, 4);
      return at(sections().str, offset_at_index(sections().str_offsets, base, value.number));
    }
    default:
      return value.inline_string;
  }
}

std::uint64_t Unit::address_at_index(std::uint64_t index) const {
  const Unit& owner = skeleton_ == nullptr ? *this : *skeleton_;
  const unsigned size = header_.format.address_size;
  const Sections& holder = owner.sections();
  return holder.read(holder.addr, owner.root_.addr_base.number + index * size).number(size);
}

std::uint64_t Unit::address(const Value& value) const {
  return is_address_index(value.form) ? address_at_index(value.number) : value.number;
}

void Unit::read_ranges(const Entry& entry, std::vector<AddressRange>& ranges) const {
  ranges.clear();
  if (entry.ranges && header_.format.version < 5) {
    read_old_range_list(entry.ranges.number, ranges);
  } else if (entry.ranges) {
    read_range_list(entry.ranges, ranges);
  } else if (entry.low_pc && entry.high_pc) {
    const std::uint64_t start = address(entry.low_pc);
    const bool is_length =
        entry.high_pc.form != DW_FORM_addr && !is_address_index(entry.high_pc.form);
    ranges.push_back({start, is_length ? start + entry.high_pc.number : address(entry.high_pc)});
  }
}

void Unit::read_old_range_list(std::uint64_t offset, std::vector<AddressRange>& ranges) const {
  const Unit& owner = skeleton_ == nullptr ? *this : *skeleton_;
  if (skeleton_ != nullptr) offset += skeleton_->root_.split_ranges_base.number;
  const unsigned size = header_.format.address_size;
  const std::uint64_t selects_base = kEndOfAddresses >> (64 - 8 * size);
  std::uint64_t base = owner.address(owner.root_.low_pc);
  ByteReader list = owner.sections().read(owner.sections().ranges, offset);
  while (true) {
    const std::uint64_t start = list.number(size);
    const std::uint64_t end = list.number(size);
    if (start == 0 && end == 0) return;
    if (start == selects_base) {
      base = end;
    } else {
      ranges.push_back({base + start, base + end});
    }
  }
}

void Unit::read_range_list(const Value& list, std::vector<AddressRange>& ranges) const {
  std::uint64_t offset = list.number;
  if (list.form == DW_FORM_rnglistx) {
    const std::uint64_t table = base_or_header_size(root_.rnglists_base, header_.format, 8);
    offset = table + offset_at_index(sections().rnglists, table, list.number);
  }
  const Unit& owner = skeleton_ == nullptr ? *this : *skeleton_;
  std::uint64_t base = owner.address(owner.root_.low_pc);
  ByteReader reader = sections().read(sections().rnglists, offset);
  const auto direct = [&] { return reader.number(header_.format.address_size); };
  const auto indexed = [&] { return address_at_index(reader.uleb()); };
  const auto add_length = [&](std::uint64_t start) {
    ranges.push_back({start, start + reader.uleb()});
  };
  while (true) {
    switch (const std::uint8_t kind = reader.u8()) {
      case DW_RLE_end_of_list:
        return;
      case DW_RLE_base_addressx:
        base = indexed();
        break;
      case DW_RLE_base_address:
        base = direct();
        break;
      case DW_RLE_startx_endx:
        ranges.push_back({indexed(), indexed()});
        break;
      case DW_RLE_start_end:
        ranges.push_back({direct(), direct()});
        break;
      case DW_RLE_startx_length:
        add_length(indexed());
        break;
      case DW_RLE_start_length:
        add_length(direct());
        break;
      case DW_RLE_offset_pair:
        ranges.push_back({base + reader.uleb(), base + reader.uleb()});
        break;
      default:
        throw MalformedData("unknown kind {} of range at offset {:#x}", kind, reader.offset());
    }
  }
}

std::pair<const Unit*, std::uint64_t> Unit::follow(const Value& reference) const {
  UnitList* list = &list_;
  switch (reference.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
      return {this, header_.start + reference.number};
    case DW_FORM_ref_addr:
      break;
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
      list = list_.supplement();
      break;
    default:
      list = nullptr;
  }
  if (list == nullptr) return {};
  const std::optional<std::uint32_t> index = list->index_holding(reference.number);
  if (!index) throw MalformedData("no unit holds offset {:#x}", reference.number);
  return {&list->unit(*index), reference.number};
}

std::string_view Unit::function_name(std::uint64_t entry_offset) const {
  constexpr int kMostSteps = 16;  // Real chains have up to four. A corrupt one may be a loop.
  std::string_view plain_name;
  const Unit* unit = this;
  for (int step = 0; step < kMostSteps && unit != nullptr; ++step) {
    ByteReader reader = unit->header_.entries.at(entry_offset);
    const Abbreviation* abbreviation = unit->decoder_.begin_entry(reader);
    if (abbreviation == nullptr) break;
    const Entry entry = unit->decoder_.read(*abbreviation, reader);
    if (entry.linkage_name) return unit->string(entry.linkage_name);
    if (plain_name.empty()) plain_name = unit->string(entry.name);
    std::tie(unit, entry_offset) = unit->follow(entry.origin);
  }
  return plain_name;
}

}  // namespace callscope::dwarf
