// Paths as plain text. Those in debug data come from other machines and need not exist here.
#pragma once

#include <string>
#include <string_view>

namespace callscope {

// "." for a bare name.
std::string_view directory_of(std::string_view path);
// Just `name` if that is absolute or `directory` is empty.
std::string join_path(std::string_view directory, std::string_view name);
// Absolute and without links, or `path` itself if it does not exist.
std::string real_path(const std::string& path);

}  // namespace callscope
