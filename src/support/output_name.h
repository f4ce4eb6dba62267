#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace callscope {

// Replaces %p with `pid`, %r with the MPI rank (0 outside MPI), %h with the host name, %q{VAR}
// with an environment variable and %% with a percent sign. Throws Error for anything else after
// a percent sign, and for a variable that is not set.
std::string expand_output_name(std::string_view pattern, pid_t pid);

// The same for a recorder's profile. Ranks must not overwrite one another, so under a launcher a
// name that does not tell them apart gets the rank before its extension: "callscope-rank3.prof".
std::string expand_profile_name(std::string_view pattern, pid_t pid);

}  // namespace callscope
