#pragma once

#include <string>

namespace callscope {

bool has_display();

// Starts $BROWSER or xdg-open on an absolute path, and does not wait for it. False if neither runs.
bool open_in_browser(const std::string& path);

}  // namespace callscope
