// The options that `sample` and `top` share.
#pragma once

#include "cli/option_parser.h"
#include "sample/session.h"

namespace callscope {

void add_sampling_options(OptionParser& parser, sample::SessionOptions& options);
// Call it after parsing. Throws UsageError.
void check_sampling_options(sample::SessionOptions& options);

// Takes seconds, and gives nanoseconds.
void add_seconds_option(OptionParser& parser, std::string names, std::uint64_t& target,
                        std::string help);

}  // namespace callscope
