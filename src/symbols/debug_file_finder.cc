#include "symbols/debug_file_finder.h"

#include <elf.h>
#include <libdeflate.h>

#include <algorithm>
#include <cerrno>

#include "support/text.h"
#include "symbols/debuginfod.h"
#include "symbols/decompress.h"
#include "symbols/paths.h"

namespace callscope {
namespace {

using Outcome = SearchStep::Outcome;

std::string object_to_contents(const ElfFile& candidate) {
  if (candidate.debug_section("info") != nullptr || candidate.debug_section("str") != nullptr ||
      candidate.section_of_type(SHT_SYMTAB) != nullptr) {
    return {};
  }
  return candidate.damage().empty() ? "it has neither symbols nor DWARF" : "it is cut or corrupt";
}

DebugFileFinder::Objection demand_build_id(const std::string& wanted) {
  return [wanted](const ElfFile& candidate) {
    if (candidate.build_id() == wanted) return object_to_contents(candidate);
    return format_text("its build id is {}, not {}",
                       candidate.build_id().empty() ? "missing" : candidate.build_id(), wanted);
  };
}

DebugFileFinder::Objection demand_crc(std::uint32_t wanted) {
  return [wanted](const ElfFile& candidate) {
    const Bytes bytes = candidate.image().bytes();
    const std::uint32_t crc = libdeflate_crc32(0, bytes.data(), bytes.size());
    if (crc == wanted) return object_to_contents(candidate);
    return format_text("its CRC is {:08x}, not {:08x}, so it is stale or damaged", crc, wanted);
  };
}

struct SupplementLink {
  std::string_view path;
  std::string id;
};

// DWARF 5's form of the link. The supplement has one too, with the same id and no path.
SupplementLink read_standard_link(const ElfFile& file) {
  const ElfSection* section = file.debug_section("sup");
  if (section == nullptr) return {};
  ByteReader reader = file.reader(section->bytes).at(3);  // Past a version and a flag.
  const std::string_view path = reader.string();
  return {path, to_hex(reader.bytes(reader.uleb()))};
}

SupplementLink read_supplement_link(const ElfFile& file) {
  const ElfSection* section = file.section_named(".gnu_debugaltlink");
  if (section == nullptr) return read_standard_link(file);
  ByteReader reader = file.reader(section->bytes);
  const std::string_view path = reader.string();
  return {path, to_hex(reader.bytes(reader.remaining()))};
}

}  // namespace

DebugFileFinder::DebugFileFinder(const ElfFile& binary, DebugSearch search, Problems& problems)
    : binary_(binary), search_(std::move(search)), problems_(problems) {
  if (!search_.sysroot.empty()) search_.sysroot = real_path(search_.sysroot);
  if (search_.sysroot == "/") search_.sysroot.clear();
  search_.debug_directories.push_back(search_.sysroot + "/usr/lib/debug");
}

std::unique_ptr<ElfFile> DebugFileFinder::find_debug_file() {
  if (binary_.debug_section("info") != nullptr) {
    steps_.push_back({"the file itself", binary_.path(), Outcome::kTaken, "it has DWARF"});
    return nullptr;
  }
  steps_.push_back({"the file itself", binary_.path(), Outcome::kAbsent, "it has no DWARF"});
  std::unique_ptr<ElfFile> found = by_build_id(binary_.build_id());
  if (!found) problems_.attempt(binary_.path(), ".gnu_debuglink", [&] { found = by_debug_link(); });
  if (!found) found = by_debuginfod(binary_.build_id());
  if (!found) found = by_mini_debug_info();
  return found;
}

std::unique_ptr<ElfFile> DebugFileFinder::find_supplement(const ElfFile& holder) {
  // Stripping leaves the link behind, though nothing then refers to that file.
  if (holder.debug_section("info") == nullptr) return nullptr;
  SupplementLink link;
  problems_.attempt(holder.path(), "dwz link", [&] { link = read_supplement_link(holder); });
  if (link.path.empty()) return nullptr;

  std::vector<std::string> paths = {
      link.path.starts_with('/') ? search_.sysroot + std::string(link.path)
                                 : join_path(directory_of(real_path(holder.path())), link.path)};
  // A debug package that was unpacked elsewhere still links to /usr/lib/debug/.dwz.
  if (const auto tail = link.path.find(".dwz/"); tail != std::string_view::npos) {
    for (const std::string& directory : search_.debug_directories) {
      paths.push_back(join_path(directory, link.path.substr(tail)));
    }
  }
  for (std::string& path : places_for(base_name(link.path))) paths.push_back(std::move(path));

  const Objection objection = [&link](const ElfFile& candidate) {
    return !link.id.empty() && read_standard_link(candidate).id == link.id
               ? std::string()
               : demand_build_id(link.id)(candidate);
  };
  std::unique_ptr<ElfFile> found = try_paths({"dwz link", "its id matches", objection}, paths);
  if (!found) found = by_build_id(link.id);
  if (!found) found = by_debuginfod(link.id);
  if (!found) {
    problems_.add(format_text("{}: cannot find its dwz file {}, so some names are missing",
                              holder.path(), link.path));
  }
  return found;
}

std::unique_ptr<ElfFile> DebugFileFinder::find_package(const ElfFile& holder) {
  std::vector<std::string> paths =
      places_for(std::string(base_name(real_path(binary_.path()))) + ".dwp");
  paths.push_back(real_path(holder.path()) + ".dwp");
  const Objection objection = [](const ElfFile& candidate) {
    return candidate.debug_section("cu_index") == nullptr ? "it has no index of units" : "";
  };
  return try_paths({"DWARF package", "units whose ids match will be used", objection}, paths);
}

std::unique_ptr<ElfFile> DebugFileFinder::find_split_unit(std::string_view compile_directory,
                                                          std::string_view name,
                                                          const Objection& objection) {
  const std::string as_built = join_path(compile_directory, name);
  std::vector<std::string> paths = {as_built.starts_with('/') ? search_.sysroot + as_built
                                                              : as_built};
  for (const std::string_view tail : {name, base_name(name)}) {
    if (tail.starts_with('/')) continue;
    for (std::string& path : places_for(tail)) paths.push_back(std::move(path));
  }
  std::unique_ptr<ElfFile> found =
      try_paths({"split DWARF", "its unit id matches", objection}, paths);
  if (!found) {
    problems_.add(format_text("{}: cannot find a matching {}, so inlined calls are missing",
                              binary_.path(), as_built));
  }
  return found;
}

std::unique_ptr<ElfFile> DebugFileFinder::by_build_id(const std::string& build_id) {
  if (build_id.empty()) return nullptr;
  std::vector<std::string> paths;
  for (const std::string& directory : search_.debug_directories) {
    paths.push_back(format_text("{}/.build-id/{}/{}.debug", directory, build_id.substr(0, 2),
                                build_id.substr(2)));
  }
  return try_paths({"build id", "its build id matches", demand_build_id(build_id)}, paths);
}

std::unique_ptr<ElfFile> DebugFileFinder::by_debuginfod(const std::string& build_id) {
  if (build_id.empty() || !search_.may_download) return nullptr;
  const Download download =
      download_debug_file(build_id, base_name(binary_.path()), search_.show_progress);
  if (!download.path.empty()) {
    return try_paths({"debuginfod", "its build id matches", demand_build_id(build_id)},
                     {download.path});
  }
  steps_.push_back({"debuginfod", download.servers, Outcome::kAbsent, download.failure});
  if (download.is_trouble) {
    problems_.add(format_text("{}: debuginfod: {}", binary_.path(), download.failure));
  }
  return nullptr;
}

std::unique_ptr<ElfFile> DebugFileFinder::by_debug_link() {
  const ElfSection* section = binary_.section_named(".gnu_debuglink");
  if (section == nullptr || section->bytes.empty()) return nullptr;
  ByteReader link = binary_.reader(section->bytes);
  std::vector<std::string> paths = places_for(link.string());
  link.skip(-link.offset() % 4);
  // A link may name a file like the binary itself, to be found in another directory.
  std::erase(paths, real_path(binary_.path()));
  return try_paths({"debug link", "its CRC matches", demand_crc(link.u32())}, paths);
}

std::unique_ptr<ElfFile> DebugFileFinder::by_mini_debug_info() {
  const ElfSection* section = binary_.section_named(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  return try_candidate({"MiniDebugInfo", "it is part of the file", object_to_contents},
                       binary_.path() + "(.gnu_debugdata)",
                       [section] { return decompress_xz(section->bytes); });
}

std::vector<std::string> DebugFileFinder::places_for(std::string_view name) const {
  const std::string home(directory_of(real_path(binary_.path())));
  const std::string home_on_its_system =
      home.starts_with(search_.sysroot + "/") ? home.substr(search_.sysroot.size()) : home;
  std::vector<std::string> places = {join_path(home, name), join_path(home + "/.debug", name)};
  for (const std::string& directory : search_.debug_directories) {
    places.push_back(join_path(directory + home_on_its_system, name));
    // Where /lib is a link to /usr/lib, packages still install debug files under either name.
    if (home_on_its_system.starts_with("/usr/")) {
      places.push_back(join_path(directory + home_on_its_system.substr(sizeof "/usr" - 1), name));
    }
    places.push_back(join_path(directory, name));
  }
  return places;
}

std::unique_ptr<ElfFile> DebugFileFinder::try_paths(const Method& method,
                                                    const std::vector<std::string>& paths) {
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    if (std::find(paths.begin(), path, *path) != path) continue;
    const FileDescriptor file = open_for_mapping(*path);
    const int error = errno;
    if (!file && (error == ENOENT || error == ENOTDIR)) {
      steps_.push_back({std::string(method.name), *path, Outcome::kAbsent, "no such file"});
      continue;
    }
    std::unique_ptr<ElfFile> found = try_candidate(method, *path, [&] {
      if (!file) throw Error("{}", describe_errno(error));
      return MappedBytes::of_file(file, *path);
    });
    if (found) return found;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> DebugFileFinder::try_candidate(const Method& method,
                                                        const std::string& place,
                                                        const std::function<MappedBytes()>& load) {
  std::unique_ptr<ElfFile> candidate;
  std::string objection;
  try {
    candidate = std::make_unique<ElfFile>(load(), place);
    objection = method.objection(*candidate);
  } catch (const Error& error) {
    objection = error.what();
    if (objection.starts_with(place + ": ")) objection.erase(0, place.size() + 2);
  }
  if (!objection.empty()) {
    problems_.add(format_text("{}: not used for {}: {}", place, binary_.path(), objection));
    steps_.push_back({std::string(method.name), place, Outcome::kRefused, objection});
    return nullptr;
  }
  if (!candidate->damage().empty()) problems_.add(candidate->damage());
  steps_.push_back({std::string(method.name), place, Outcome::kTaken, std::string(method.proof)});
  return candidate;
}

}  // namespace callscope
