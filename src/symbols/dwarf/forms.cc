#include "symbols/dwarf/forms.h"

#include <dwarf.h>

namespace callscope::dwarf {

std::optional<unsigned> fixed_size(std::uint64_t form, Format format) {
  switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
      return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
      return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
      return 8;
    case DW_FORM_data16:
      return 16;
    case DW_FORM_addr:
      return format.address_size;
    case DW_FORM_ref_addr:
      return format.version == 2 ? format.address_size : format.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
    case DW_FORM_GNU_ref_alt:
      return format.offset_size;
    default:
      return std::nullopt;
  }
}

Value read_value(ByteReader& reader, std::uint64_t form, Format format) {
  while (form == DW_FORM_indirect) form = reader.uleb();
  Value value;
  value.form = form;
  switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      value.number = reader.uleb();
      break;
    case DW_FORM_sdata:
      value.number = reader.sleb();
      break;
    case DW_FORM_string:
      value.inline_string = reader.string();
      break;
    case DW_FORM_data16:
      reader.skip(16);
      break;
    case DW_FORM_block1:
      reader.skip(reader.u8());
      break;
    case DW_FORM_block2:
      reader.skip(reader.u16());
      break;
    case DW_FORM_block4:
      reader.skip(reader.u32());
      break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
      reader.skip(reader.uleb());
      break;
    default:
      const std::optional<unsigned> size = fixed_size(form, format);
      if (!size) throw MalformedData("unknown form {:#x} at offset {:#x}", form, reader.offset());
      value.number = reader.number(*size);
  }
  return value;
}

}  // namespace callscope::dwarf
