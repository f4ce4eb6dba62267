#pragma once

#include <string_view>

#include "formats/unfit_profile.h"
#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// The first event and the calls within one object, for gprof to read beside that 64-bit,
// little-endian file. `object` is its path or base name, or empty for the program. Returns the
// path. Throws UnfitProfile if there is no such object, or the profile has no addresses.
std::string_view write_gmon(const Profile& profile, std::string_view object, OutputFile& output);

}  // namespace callscope
