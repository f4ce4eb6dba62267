#pragma once

#include "profile/profile.h"
#include "support/input_file.h"

namespace callscope {

// Lines of `outer;inner;leaf COUNT`, as the event "samples". Throws Error with the line at fault.
Profile read_folded(InputFile& input);

}  // namespace callscope
