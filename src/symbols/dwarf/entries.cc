#include "symbols/dwarf/entries.h"

#include <dwarf.h>

#include <utility>

namespace callscope::dwarf {
namespace {

// Where an attribute goes, or null if it is of no use.
Value* field_for(Entry& entry, std::uint32_t attribute) {
  switch (attribute) {
    case DW_AT_name:
      return &entry.name;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
      return &entry.linkage_name;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
      return &entry.origin;
    case DW_AT_low_pc:
      return &entry.low_pc;
    case DW_AT_high_pc:
      return &entry.high_pc;
    case DW_AT_ranges:
      return &entry.ranges;
    case DW_AT_call_file:
      return &entry.call_file;
    case DW_AT_call_line:
      return &entry.call_line;
    default:
      return nullptr;
  }
}

Value* field_for(RootEntry& entry, std::uint32_t attribute) {
  switch (attribute) {
    case DW_AT_stmt_list:
      return &entry.line_table;
    case DW_AT_comp_dir:
      return &entry.compile_directory;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
      return &entry.split_name;
    case DW_AT_GNU_dwo_id:
      return &entry.split_id;
    case DW_AT_str_offsets_base:
      return &entry.str_offsets_base;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
      return &entry.addr_base;
    case DW_AT_rnglists_base:
      return &entry.rnglists_base;
    case DW_AT_GNU_ranges_base:
      return &entry.split_ranges_base;
    default:
      return field_for(static_cast<Entry&>(entry), attribute);
  }
}

}  // namespace

const Abbreviation& EntryDecoder::search(std::uint64_t code) {
  // Compilers number them from 1 in order, so a code that is out of place is rare.
  if (!abbreviations_.empty() &&
      (code <= abbreviations_.size() || abbreviations_.back().code != abbreviations_.size())) {
    for (const Abbreviation& abbreviation : abbreviations_) {
      if (abbreviation.code == code) return abbreviation;
    }
  }
  while (!unparsed_.at_end() && ByteReader(unparsed_).u8() != 0) {
    parse_next();
    if (abbreviations_.back().code == code) return abbreviations_.back();
  }
  throw MalformedData("abbreviation {} is not defined", code);
}

void EntryDecoder::parse_next() {
  ByteReader table = std::exchange(unparsed_, {});  // A failure ends the table.
  Abbreviation abbreviation;
  abbreviation.code = table.uleb();
  abbreviation.tag = table.uleb();
  abbreviation.has_children = table.u8() != 0;
  abbreviation.first_attribute = attributes_.size();
  while (true) {
    Attribute attribute;
    attribute.name = table.uleb();
    attribute.form = table.uleb();
    if (attribute.name == 0 && attribute.form == 0) break;
    if (attribute.form == DW_FORM_implicit_const) attribute.implicit_value = table.sleb();
    if (const std::optional<unsigned> size = fixed_size(attribute.form, format_)) {
      attribute.size = static_cast<std::int8_t>(*size);
      abbreviation.fixed_size += *size;
    } else {
      abbreviation.has_fixed_size = false;
    }
    abbreviation.has_code |= attribute.name == DW_AT_low_pc || attribute.name == DW_AT_ranges;
    attributes_.push_back(attribute);
    ++abbreviation.attribute_count;
  }
  abbreviations_.push_back(abbreviation);
  unparsed_ = table;
}

std::span<const EntryDecoder::Attribute> EntryDecoder::attributes(
    const Abbreviation& abbreviation) const {
  return std::span(attributes_).subspan(abbreviation.first_attribute, abbreviation.attribute_count);
}

void EntryDecoder::skip_one(const Attribute& attribute, ByteReader& entries) const {
  if (attribute.size >= 0) {
    entries.skip(attribute.size);
  } else {
    read_value(entries, attribute.form, format_);
  }
}

void EntryDecoder::skip_each(const Abbreviation& abbreviation, ByteReader& entries) const {
  for (const Attribute& attribute : attributes(abbreviation)) skip_one(attribute, entries);
}

template <typename Result>
Result EntryDecoder::read_as(const Abbreviation& abbreviation, ByteReader& entries) const {
  Result entry;
  for (const Attribute& attribute : attributes(abbreviation)) {
    Value* field = field_for(entry, attribute.name);
    if (field == nullptr) {
      skip_one(attribute, entries);
      continue;
    }
    *field = read_value(entries, attribute.form, format_);
    if (attribute.form == DW_FORM_implicit_const) field->number = attribute.implicit_value;
  }
  return entry;
}

Entry EntryDecoder::read(const Abbreviation& abbreviation, ByteReader& entries) const {
  return read_as<Entry>(abbreviation, entries);
}

RootEntry EntryDecoder::read_root(const Abbreviation& abbreviation, ByteReader& entries) const {
  return read_as<RootEntry>(abbreviation, entries);
}

}  // namespace callscope::dwarf
