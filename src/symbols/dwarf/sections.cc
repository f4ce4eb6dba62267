#include "symbols/dwarf/sections.h"

#include "symbols/decompress.h"

namespace callscope::dwarf {

Sections SectionLoader::load(const ElfFile& file, std::string_view suffix) {
  const auto named = [&](const char* name) {
    return load_one(file, file.debug_section(std::string(name).append(suffix)));
  };
  return {.file = &file,
          .info = named("info"),
          .abbrev = named("abbrev"),
          .line = named("line"),
          .str = named("str"),
          .line_str = named("line_str"),
          .str_offsets = named("str_offsets"),
          .addr = named("addr"),
          .ranges = named("ranges"),
          .rnglists = named("rnglists"),
          .aranges = named("aranges"),
          .cu_index = load_one(file, file.debug_section("cu_index"))};
}

Bytes SectionLoader::load_one(const ElfFile& file, const ElfSection* section) {
  if (section == nullptr) return {};
  if (!is_compressed(*section)) return section->bytes;
  const bool is_sound = problems_.attempt(file.path(), section->name, [&] {
    decompressed_.push_back(decompress_section(file, *section));
  });
  return is_sound ? decompressed_.back().bytes() : Bytes();
}

}  // namespace callscope::dwarf
