#pragma once

#include <functional>
#include <string_view>

#include "profile/profile.h"
#include "support/input_file.h"

namespace callscope {

// Gives `read` the bytes as a file.
Profile read_bytes(std::string_view bytes, const std::function<Profile(InputFile&)>& read);

// Each puts what its reader accepts through every report and writer, and returns false if the
// reader refused it. The first takes a whole file or one unpacked frame, and the last any format.
bool try_as_profile(std::string_view bytes);
bool try_as_callgrind(std::string_view bytes);
bool try_as_folded(std::string_view bytes);
bool try_as_pprof(std::string_view bytes);
bool try_as_any(std::string_view bytes);

}  // namespace callscope
