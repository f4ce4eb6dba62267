#pragma once

#include <string>
#include <string_view>

#include "engine/settings.h"

namespace callscope::count {

// Reads "SIZE,WAYS,LINE". Throws Error with what is wrong with it.
shared::CacheGeometry parse_cache(std::string_view text);

// In Callgrind's words: "32768 B, 64 B, 8-way associative".
std::string describe_cache(const shared::CacheGeometry& cache);

}  // namespace callscope::count
