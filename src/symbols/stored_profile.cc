#include "symbols/stored_profile.h"

#include <unistd.h>

#include <algorithm>

#include "support/error.h"
#include "symbols/demangle.h"
#include "symbols/profile_naming.h"

namespace callscope {
namespace {

std::size_t count_nameless(const Profile& profile) {
  return std::count_if(
      profile.functions.begin(), profile.functions.end(),
      [](const Function& function) { return function.kind == FunctionKind::kNameless; });
}

std::size_t count_unplaced(const Profile& profile) {
  return std::count_if(profile.locations.begin(), profile.locations.end(),
                       [](const Location& location) { return location.file == 0; });
}

}  // namespace

std::unique_ptr<ObjectFile> reopen_object(const Profile& profile, const Object& object,
                                          const DebugSearch& search) {
  const std::string recorded_path(profile.strings[object.path]);
  const std::string_view build_id = profile.strings[object.build_id];
  if (build_id.empty()) {
    throw Error("{}: it has no build id to prove that it is unchanged", recorded_path);
  }
  const std::string in_sysroot = search.sysroot + recorded_path;
  std::unique_ptr<ObjectFile> file =
      ObjectFile::open(access(in_sysroot.c_str(), F_OK) == 0 ? in_sysroot : recorded_path, search);
  if (file->build_id() != build_id) {
    throw Error("{}: it has changed since the profile was recorded", file->path());
  }
  return file;
}

std::string current_name(const ObjectFile& file, const Function& function) {
  const CodeRange* range = file.code_map().find(function.address);
  if (range == nullptr || range->start != function.address) return {};
  const CodeFunction& code = file.code_map().functions[range->function];
  if (code.kind != CodeKind::kNamed) return {};
  // A cold part that was taken for a function keeps its row, since stacks pass through it.
  return demangle(std::string(code.name).append(code.entry == function.address ? "" : ".cold"));
}

Renaming name_again(Profile& profile, const DebugSearch& search) {
  Renaming result{count_nameless(profile), count_unplaced(profile), {}};
  std::vector<std::unique_ptr<ObjectFile>> owned;
  std::vector<ObjectFile*> files(profile.objects.size());
  for (ObjectId id = 0; id < files.size(); ++id) {
    if (!profile.strings[profile.objects[id].path].starts_with('/')) continue;
    try {
      files[id] = owned.emplace_back(reopen_object(profile, profile.objects[id], search)).get();
    } catch (const Error& error) {
      result.warnings.push_back(format_text("{}, so its names stay as they are.", error.what()));
    }
  }

  for (Function& function : profile.functions) {
    if (function.kind != FunctionKind::kNameless || files[function.object] == nullptr) continue;
    if (const std::string name = current_name(*files[function.object], function); !name.empty()) {
      function.name = profile.strings.intern(name);
      function.kind = FunctionKind::kNamed;
    }
  }
  std::erase_if(profile.caveats,
                [](const std::string& caveat) { return caveat.starts_with(kSymbolCaveatPrefix); });
  const std::size_t other_caveats = profile.caveats.size();
  add_source_positions(profile, files);
  for (const std::string& caveat : std::span(profile.caveats).subspan(other_caveats)) {
    result.warnings.push_back(caveat.substr(kSymbolCaveatPrefix.size()));
  }
  result.newly_named_functions -= count_nameless(profile);
  result.newly_placed_locations -= count_unplaced(profile);
  return result;
}

}  // namespace callscope
