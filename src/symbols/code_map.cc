#include "symbols/code_map.h"

#include "symbols/address_ranges.h"

namespace callscope {

const CodeRange* CodeMap::find(std::uint64_t address) const { return find_range(ranges, address); }

}  // namespace callscope
