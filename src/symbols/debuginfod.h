#pragma once

#include <string>
#include <string_view>

namespace callscope {

struct Download {
  std::string servers;
  std::string path;  // In debuginfod's cache, which gdb and others share. Empty on failure.
  std::string failure;
  bool is_trouble = false;  // The failure is more than "nobody has that file".
};

// Asks the servers in DEBUGINFOD_URLS, unless the cache has the file. Once they have timed out or
// refused to connect, this process asks them no more: a program may load hundreds of libraries.
Download download_debug_file(const std::string& build_id, std::string_view label,
                             bool show_progress);

}  // namespace callscope
