#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace callscope {

struct SymbolAdvice {
  ObjectId object = 0;
  std::uint64_t unnamed_cost = 0;  // The self cost of its code that has no name.
  double share = 0;                // Of the whole profile's cost, from 0 to 1.
  std::string remedy;              // One or two sentences.
};

// The few objects whose missing symbols hide the most of `event`, costliest first, if any hides 1%.
// `profile_path` is for the commands in the remedies. It looks at this machine's files, but never
// at the network.
std::vector<SymbolAdvice> advise_on_symbols(const Profile& profile, std::size_t event,
                                            std::string_view profile_path);

}  // namespace callscope
