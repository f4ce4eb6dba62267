// Which function of one build is which of another.
#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"

namespace callscope {

// The demangled name without what changes from build to build: Rust's hashes, symbol versions, and
// the suffixes of clones and split parts.
std::string stable_name(std::string_view name);

// Gives both profiles one table of functions, so that an id means the same in each. Functions with
// one stable name become one, and the calls from one part of it to another are dropped. Namesakes
// stay apart if their files or objects tell them apart in the same way in both.
void match_functions(Profile& before, Profile& after);

}  // namespace callscope
