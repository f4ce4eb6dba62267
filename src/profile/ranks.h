// Reading and setting which MPI ranks a profile is of.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profile/profile.h"

namespace callscope {

// Says that all its costs are those of one rank. It must have no ranks yet.
void assign_rank(Profile& profile, std::optional<std::uint32_t> rank);

// In rising order.
std::vector<std::uint32_t> ranks_of(const Profile& profile, std::size_t event);
// The rank, if there is just one and every event is of it.
std::optional<std::uint32_t> only_rank(const Profile& profile);

// For whatever moves costs between functions: a sum cannot tell each rank's share of the move.
void forget_spreads(Profile& profile);

}  // namespace callscope
