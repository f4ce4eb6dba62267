#pragma once

#include "formats/load_profile.h"

namespace callscope {

// Reads Callgrind's and Cachegrind's formats, with all parts summed and threads kept apart. The
// profile has call edges but no stacks. Throws Error with the line at fault.
Profile read_callgrind(InputFile& input, Detail detail);

}  // namespace callscope
