#pragma once

#include <vector>

#include "symbols/dwarf/live_code.h"
#include "symbols/dwarf/unit.h"

namespace callscope::dwarf {

struct UnitRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint32_t unit = 0;
};

// Which unit describes each address: sorted, and none overlap.
std::vector<UnitRange> find_unit_ranges(UnitList& units, const LiveCode& live_code,
                                        Problems& problems);

}  // namespace callscope::dwarf
