#pragma once

#include "profile/profile.h"
#include "support/input_file.h"

namespace callscope {

// Reads a profile in whichever format its content shows. Throws Error.
Profile load_profile(InputFile& input);

}  // namespace callscope
