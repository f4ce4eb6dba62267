#pragma once

#include <string_view>

namespace callscope {

// Returns 0, or the errno of the write that failed. A closed pipe and a file size limit are
// reported in the same way, not by a fatal signal.
[[nodiscard]] int write_all(int descriptor, std::string_view bytes);

}  // namespace callscope
