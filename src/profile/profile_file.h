// callscope's own file. docs/profile-format.md describes it.
#pragma once

#include <cstddef>
#include <string_view>

#include "profile/profile.h"
#include "support/input_file.h"
#include "support/output_file.h"

namespace callscope {

inline constexpr const char* kDefaultProfileName = "callscope.prof";

// Leaves output.commit() to the caller. Throws Error if a table's columns differ in length.
void write_profile(const Profile& profile, OutputFile& output);

// Whether a file that starts so is one of ours, if perhaps cut short.
bool looks_like_profile(std::string_view first_bytes);

// Both throw Error unless the file is whole and passes check_profile(). `name` is for messages.
Profile read_profile(InputFile& input);
Profile decode_profile(std::string_view bytes, std::string_view name);

}  // namespace callscope
