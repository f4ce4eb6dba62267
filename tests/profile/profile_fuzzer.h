#pragma once

#include <string_view>

namespace callscope {

// Reads a whole file or one unpacked frame, and puts it through every report and writer.
// Returns false if the reader refused it.
bool try_as_profile(std::string_view bytes);

}  // namespace callscope
