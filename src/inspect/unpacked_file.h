#pragma once

#include <string>
#include <vector>

#include "symbols/mapped_bytes.h"

namespace callscope {

// Maps a file, or "-" for standard input. A pipe or a zstd file, which may unpack to more than
// fits in memory, first goes to a nameless sparse file in $TMPDIR or /var/tmp. What comes before
// any damage is kept, with a warning. Throws Error.
MappedBytes map_unpacked(const std::string& path, std::vector<std::string>& warnings);

}  // namespace callscope
