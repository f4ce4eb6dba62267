#pragma once

#include "cli/option_parser.h"
#include "symbols/debug_search.h"

namespace callscope {

// Declares --debug-dir and --sysroot, for every command that reads symbols.
void add_debug_search_options(OptionParser& parser, DebugSearch& search);

}  // namespace callscope
