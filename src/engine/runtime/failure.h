#pragma once

#include <string_view>

namespace callscope::engine {

// Ends the process with status 125 because counting cannot go on, and has the collector say why.
// It needs no libc and no lock.
[[noreturn]] void fail(std::string_view cause, std::string_view more = {});

}  // namespace callscope::engine
