#include "cli/debug_search_options.h"

#include <sys/stat.h>

namespace callscope {
namespace {

const std::string& checked_directory(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) throw UsageError("a directory");
  return path;
}

}  // namespace

void add_debug_search_options(OptionParser& parser, DebugSearch& search) {
  parser.custom(
      "--debug-dir", "DIR",
      [&search](const std::string& path) {
        search.debug_directories.push_back(checked_directory(path));
      },
      "Look for debug files in DIR too (may be repeated)");
  parser.custom(
      "--sysroot", "DIR",
      [&search](const std::string& path) { search.sysroot = checked_directory(path); },
      "Look for debug files as if DIR were /");
}

}  // namespace callscope
