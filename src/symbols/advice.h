#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace callscope {

// A paragraph that names the few objects whose missing symbols hide the most of `event`, each with
// what would fix it. Empty unless one hides 1%. The last two are for the commands that it
// shows. It looks at this machine's files, but never at the network.
std::string advise_on_symbols(const Profile& profile, std::size_t event,
                              std::string_view profile_path, bool may_be_overwritten);

}  // namespace callscope
