#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "symbols/elf_file.h"
#include "symbols/problems.h"

namespace callscope::dwarf {

// A view of the sections that names and lines need. An absent one is empty.
struct Sections {
  const ElfFile* file = nullptr;
  Bytes info, abbrev, line, str, line_str, str_offsets, addr, ranges, rnglists, aranges, cu_index;

  [[nodiscard]] ByteReader read(Bytes section, std::uint64_t offset = 0) const {
    return file->reader(section).at(offset);
  }
};

// Owns the decompressed form of sections.
class SectionLoader {
 public:
  explicit SectionLoader(Problems& problems) : problems_(problems) {}

  // The view lives as long as the loader and `file`. `suffix` is ".dwo" for split DWARF.
  Sections load(const ElfFile& file, std::string_view suffix = {});

 private:
  Bytes load_one(const ElfFile& file, const ElfSection* section);

  Problems& problems_;
  std::mutex mutex_;
  std::vector<MappedBytes> decompressed_;
};

}  // namespace callscope::dwarf
