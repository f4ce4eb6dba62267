// Names a profile again, after debug data has become available.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "symbols/object_file.h"

namespace callscope {

// Opens the file that `object` was recorded from. Throws Error unless its build id proves it to be
// the same one.
std::unique_ptr<ObjectFile> reopen_object(const Profile& profile, const Object& object,
                                          const DebugSearch& search);

// The name that `file` now has for a recorded function, or nothing.
std::string current_name(const ObjectFile& file, const Function& function);

struct Renaming {
  std::size_t newly_named_functions = 0;
  std::size_t newly_placed_locations = 0;
  std::vector<std::string> warnings;
};

// Changes names, files, lines and inline frames, and never a cost or an edge. It never takes a
// name or a line away, so it does no harm on a machine with less debug data.
Renaming name_again(Profile& profile, const DebugSearch& search);

}  // namespace callscope
