#include "symbols/advice.h"

#include <elf.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"
#include "symbols/debug_package.h"
#include "symbols/elf_file.h"
#include "symbols/stored_profile.h"

namespace callscope {
namespace {

// So that a command in a remedy can be pasted into a shell.
std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-./";
  if (text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string word = "\"";
  for (const char character : text) {
    if (std::string_view("\"$`\\").find(character) != std::string_view::npos) word += '\\';
    word += character;
  }
  return word + '"';
}

bool has_new_names(const Profile& profile, ObjectId object, const ObjectFile& file) {
  // The exported names were there when it was recorded, and listing the functions takes long.
  if (file.debug_file() == nullptr && file.binary().section_of_type(SHT_SYMTAB) == nullptr)
    return false;
  return std::any_of(
      profile.functions.begin(), profile.functions.end(), [&](const Function& function) {
        return function.object == object && function.kind == FunctionKind::kNameless &&
               !current_name(file, function).empty();
      });
}

std::string find_remedy(const Profile& profile, ObjectId object, const std::string& rename) {
  const std::string path(profile.strings[profile.objects[object].path]);
  const bool has_build_id = profile.objects[object].build_id != 0;
  const std::string then = has_build_id ? rename : "record again";
  if (has_build_id) {
    std::unique_ptr<ObjectFile> file;
    try {
      DebugSearch search;
      search.may_download = false;
      file = reopen_object(profile, profile.objects[object], search);
    } catch (const Error&) {
      return format_text(
          "That file is gone or has changed. Put the recorded one and its debug file under a "
          "directory, and {} with --sysroot.",
          rename);
    }
    if (has_new_names(profile, object, *file))
      return format_text("Its symbols are here now: {}.", rename);
    const std::vector<SearchStep> steps = file->explain_search();
    if (std::any_of(steps.begin(), steps.end(), [](const SearchStep& step) {
          return step.outcome == SearchStep::Outcome::kRefused;
        })) {
      return format_text(
          "Its debug file does not match. See 'callscope symbolize --explain -e {}'.",
          shell_word(path));
    }
  }
  if (const std::string package = debug_package_for(path); !package.empty()) {
    return format_text("Install {} or set DEBUGINFOD_URLS, then {}.", package, then);
  }
  if (path.starts_with("/usr/lib") || path.starts_with("/usr/bin/") || path.starts_with("/lib")) {
    return format_text("Install its debug package or set DEBUGINFOD_URLS, then {}.", then);
  }
  return format_text(
      "Build it with -g and do not strip it, or {} with --debug-dir and its debug file's "
      "directory.",
      then);
}

// By object: the share of the whole cost that its code without names has.
std::vector<double> unnamed_shares(const Profile& profile, std::size_t event) {
  std::vector<double> shares(profile.objects.size());
  double total = 0;
  for (const Thread& thread : profile.threads) {
    for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
      const Function& function =
          profile.functions[profile.locations[thread.self.location[row]].function];
      const auto cost = static_cast<double>(thread.self.costs[event][row]);
      total += cost;
      if (function.kind == FunctionKind::kNameless || function.kind == FunctionKind::kUnknown) {
        shares[function.object] += cost;
      }
    }
  }
  for (double& share : shares) share /= std::max(total, 1.0);
  return shares;
}

}  // namespace

std::string advise_on_symbols(const Profile& profile, std::size_t event,
                              std::string_view profile_path, bool may_be_overwritten) {
  constexpr std::size_t kMostObjects = 3;
  constexpr double kLeastShare = 0.01;
  const std::vector<double> shares = unnamed_shares(profile, event);
  const auto path_of = [&](ObjectId object) {
    return profile.strings[profile.objects[object].path];
  };
  std::vector<ObjectId> objects;
  for (ObjectId object = 0; object < shares.size(); ++object) {
    // Nothing can be installed for "[vdso]" or generated code.
    if (shares[object] >= kLeastShare && path_of(object).starts_with('/'))
      objects.push_back(object);
  }
  if (objects.empty()) return {};
  std::ranges::stable_sort(objects, [&](ObjectId a, ObjectId b) { return shares[a] > shares[b]; });
  objects.resize(std::min(objects.size(), kMostObjects));

  const std::string rename = format_text("run 'callscope symbolize --profile {}{}'",
                                         shell_word(profile_path == "-" ? "FILE" : profile_path),
                                         may_be_overwritten ? "" : " -o named.prof");
  std::string text = "\nMissing symbols leave this much of the cost without a name:\n";
  for (const ObjectId object : objects) {
    text +=
        format_text("{:6.1f}%  {}\n         {}\n", 100 * shares[object], printable(path_of(object)),
                    printable(find_remedy(profile, object, rename)));
  }
  return text;
}

}  // namespace callscope
