#include "symbols/dwarf/sections.h"

#include "support/background.h"
#include "symbols/decompress.h"

namespace callscope::dwarf {

Sections SectionLoader::load(const ElfFile& file, std::string_view suffix) {
  const auto section = [&](const char* name) {
    return file.debug_section(std::string(name).append(suffix));
  };
  const auto named = [&](const char* name) { return load_one(file, section(name)); };
  // Inflating this one takes about as long as all the others together.
  constexpr std::size_t kWorthAThread = std::size_t{32} << 10U;
  const ElfSection* info = section("info");
  const bool is_slow =
      info != nullptr && is_compressed(*info) && info->bytes.size() > kWorthAThread;
  auto loading = in_background_if(is_slow, [&] { return load_one(file, info); });
  Sections sections{.file = &file,
                    .info = {},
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
  sections.info = loading.get();
  return sections;
}

Bytes SectionLoader::load_one(const ElfFile& file, const ElfSection* section) {
  if (section == nullptr) return {};
  if (!is_compressed(*section)) return section->bytes;
  Bytes bytes;
  problems_.attempt(file.path(), section->name, [&] {
    MappedBytes plain = decompress_section(file, *section);
    const std::lock_guard lock(mutex_);
    bytes = decompressed_.emplace_back(std::move(plain)).bytes();
  });
  return bytes;
}

}  // namespace callscope::dwarf
