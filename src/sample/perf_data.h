#pragma once

#include <string_view>

#include "profile/profile.h"
#include "support/input_file.h"
#include "symbols/byte_reader.h"
#include "symbols/debug_search.h"

namespace callscope::sample {

bool looks_like_perf_data(std::string_view first_bytes);

// Reads what `perf record` wrote to a file or a pipe, and unwinds and names its samples with the
// binaries on this machine that are known to be the recorded ones. Both throw Error.
Profile read_perf_data(InputFile& input, const DebugSearch& search = {});
Profile decode_perf_data(Bytes whole_file, const DebugSearch& search);

}  // namespace callscope::sample
