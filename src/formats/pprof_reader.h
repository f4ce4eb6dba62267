#pragma once

#include <string_view>

#include "profile/profile.h"
#include "support/input_file.h"

namespace callscope {

// The format has no magic number, so this asks whether its fields are those of a profile.
bool looks_like_pprof(std::string_view first_bytes);

// Inlined functions become frames of their own, as pprof shows them. Throws Error.
Profile read_pprof(InputFile& input);

}  // namespace callscope
