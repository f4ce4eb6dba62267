#pragma once

#include "symbols/elf_file.h"
#include "symbols/mapped_bytes.h"

namespace callscope {

[[nodiscard]] bool is_compressed(const ElfSection& section);

// These throw MalformedData.

// Reads zlib and zstd sections, and the older ".zdebug_" form.
MappedBytes decompress_section(const ElfFile& file, const ElfSection& section);
MappedBytes decompress_xz(Bytes compressed);

}  // namespace callscope
