#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace callscope {

// Nothing, with errno set, if it cannot be read. It stops once it has `enough` bytes.
std::optional<std::string> read_whole_file(const std::string& path, std::size_t enough = SIZE_MAX);

}  // namespace callscope
