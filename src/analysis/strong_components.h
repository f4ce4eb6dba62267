#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace callscope {

// Gives each node of a directed graph a number below `node_count`, the same for nodes that can
// reach one another. Any other edge leads to a lower number. Edge N leads from `from[N]` to
// `to[N]`.
std::vector<std::uint32_t> strong_components(std::size_t node_count,
                                             std::span<const std::uint32_t> from,
                                             std::span<const std::uint32_t> to);

}  // namespace callscope
