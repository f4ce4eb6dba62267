#pragma once

#include <string>

namespace callscope {

// The Debian or Ubuntu package with the symbols of an installed file, such as "zlib1g-dbgsym".
// Empty if dpkg does not know the file.
std::string debug_package_for(const std::string& path);

}  // namespace callscope
