#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace callscope {

// Which part of a profile to look at. Functions are named as for find_functions().
struct ProfileView {
  std::vector<std::string> focus;
  std::vector<std::string> ignore;
  bool separates_inlined = false;
  bool exact_frames = false;

  [[nodiscard]] bool filters() const { return !focus.empty() || !ignore.empty(); }
  [[nodiscard]] bool moves_costs() const { return filters() || separates_inlined || exact_frames; }
};

// Changes the profile, and adds a caveat that says how. Throws Error if a focus matches nothing.
void apply_view(const ProfileView& view, Profile& profile);

}  // namespace callscope
