#pragma once

#include "profile/profile.h"
#include "support/input_file.h"

namespace callscope {

// What the caller will look at. A reader may sum up anything finer, to save time and memory.
enum class Detail { kFunctions, kLines, kInstructions };

// Reads a profile in whichever format its content shows, gzip-compressed or not. Throws Error.
Profile load_profile(InputFile& input, Detail detail = Detail::kInstructions);

}  // namespace callscope
