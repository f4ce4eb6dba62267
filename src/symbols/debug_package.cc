#include "symbols/debug_package.h"

#include <dirent.h>

#include <memory>

#include "support/error.h"
#include "support/input_file.h"
#include "symbols/index_cache.h"
#include "symbols/mapped_bytes.h"
#include "symbols/paths.h"

namespace callscope {
namespace {

constexpr const char* kListFolder = "/var/lib/dpkg/info";

bool lists_file(const std::string& list_path, const std::string& path) {
  const FileDescriptor file = open_for_mapping(list_path);
  if (!file) return false;
  const MappedBytes list = MappedBytes::of_file(file, list_path);
  const auto has_line = [&list](const std::string& text) {
    const std::string line = '\n' + text + '\n';
    return !list.bytes().empty() &&
           memmem(list.bytes().data(), list.bytes().size(), line.data(), line.size()) != nullptr;
  };
  // Where /lib is a link to /usr/lib, a package may still list its files under /lib.
  return has_line(path) || (path.starts_with("/usr/") && has_line(path.substr(sizeof "/usr" - 1)));
}

// These have a debug package in the main archive, where the others' need an extra source.
std::string debug_package_of(const std::string& package) {
  if (package == "libc6") return "libc6-dbg";
  for (const std::string_view prefix : {"python3.", "libpython3."}) {
    if (package.starts_with(prefix)) {
      const std::size_t version_start = package.find("3.");
      return "python" + package.substr(version_start, package.find('-') - version_start) + "-dbg";
    }
  }
  return package + "-dbgsym";
}

// Reads dpkg's lists itself, which takes a fraction of the time of `dpkg --search`.
std::string search_lists(const std::string& path) {
  constexpr std::string_view kSuffix = ".list";
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(kListFolder), &closedir);
  if (listing == nullptr) return {};
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name.ends_with(kSuffix) && lists_file(join_path(kListFolder, name), path)) {
      return debug_package_of(
          std::string(name.substr(0, std::min(name.find(':'), name.size() - kSuffix.size()))));
    }
  }
  return {};
}

}  // namespace

// The search takes longer than all the rest of a small report, so its answer is cached.
std::string debug_package_for(const std::string& path) {
  struct stat lists {};
  if (stat(kListFolder, &lists) != 0) return {};
  const IndexCache cache(IndexCache::default_directory());
  const std::string key = format_text("package-{:x}", std::hash<std::string>()(path));
  const std::string stamp = format_text("{} {}", modification_time(lists), path);
  if (const auto entry = cache.load(key, stamp)) {
    return {reinterpret_cast<const char*>(entry->contents.data()), entry->contents.size()};
  }
  std::string package = search_lists(path);
  cache.store(key, stamp, package);
  return package;
}

}  // namespace callscope
