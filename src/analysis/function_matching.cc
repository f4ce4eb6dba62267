#include "analysis/function_matching.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

#include "analysis/grouping.h"
#include "profile/ranks.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

constexpr std::string_view kHexadecimalDigits = "0123456789abcdef";

// "f.constprop.0", "f.llvm.123" and "f.cold" lose one suffix. Any other name stays.
std::string_view without_clone_suffix(std::string_view name) {
  for (const std::string_view word : {".cold", ".localalias"}) {
    if (name.ends_with(word)) return name.substr(0, name.size() - word.size());
  }
  const std::size_t dot = name.find_last_not_of("0123456789ABCDEF");
  if (dot == std::string_view::npos || dot + 1 == name.size() || name[dot] != '.') return name;
  for (const std::string_view word : {".constprop", ".isra", ".part", ".cold", ".lto_priv", ".llvm",
                                      ".__uniq", ".clone", ".specialized", ".localalias"}) {
    if (name.substr(0, dot).ends_with(word)) return name.substr(0, dot - word.size());
  }
  return name;
}

std::string_view without_build_marks(std::string_view name) {
  for (const std::string_view mark : {" [clone .", " (.", "@@", "@GLIBC"}) {
    name = name.substr(0, name.find(mark, 1));
  }
  for (std::size_t size = 0; std::exchange(size, name.size()) != name.size();) {
    if (const std::string_view rest = without_clone_suffix(name); !rest.empty()) name = rest;
  }
  return name;
}

// "a::b::h0123456789abcdef" and "core[8f2d1c0b9a7e6f54]::fmt::write".
std::string without_rust_hashes(std::string_view name) {
  constexpr std::size_t kHashDigits = 16;
  constexpr std::size_t kLeastCrateDigits = 8;
  if (const std::size_t hash = name.rfind("::h");
      hash != std::string_view::npos && name.size() == hash + 3 + kHashDigits &&
      name.find_first_not_of(kHexadecimalDigits, hash + 3) == std::string_view::npos) {
    name = name.substr(0, hash);
  }
  std::string result;
  for (std::size_t open = 0; (open = name.find('[')) != std::string_view::npos;) {
    const std::size_t end =
        std::min(name.find_first_not_of(kHexadecimalDigits, open + 1), name.size());
    const bool is_hash = end - open > kLeastCrateDigits && name.substr(end).starts_with("]::");
    result += name.substr(0, is_hash ? open : end);
    name.remove_prefix(is_hash ? end + 1 : end);
  }
  return result.append(name);
}

// The functions of both profiles in one list: first those of `after`, whose details prevail.
class BothProfiles {
 public:
  BothProfiles(const Profile& before, const Profile& after) : before_(before), after_(after) {}

  [[nodiscard]] std::size_t size() const {
    return after_.functions.size() + before_.functions.size();
  }
  [[nodiscard]] bool is_before(std::uint32_t index) const {
    return index >= after_.functions.size();
  }
  [[nodiscard]] const Profile& profile(std::uint32_t index) const {
    return is_before(index) ? before_ : after_;
  }
  [[nodiscard]] const Function& function(std::uint32_t index) const {
    return profile(index).functions[index - (is_before(index) ? after_.functions.size() : 0)];
  }
  [[nodiscard]] std::string_view text(std::uint32_t index, StringId id) const {
    return profile(index).strings[id];
  }
  [[nodiscard]] std::string_view object_path(std::uint32_t index) const {
    return text(index, profile(index).objects[function(index).object].path);
  }

  // For functions of one stable name: what keeps namesakes apart, or nothing for all of them.
  [[nodiscard]] std::vector<std::string_view> qualifiers(
      std::span<const std::uint32_t> members) const {
    std::set<std::pair<bool, StringId>> names;
    for (const std::uint32_t index : members) names.emplace(is_before(index), function(index).name);
    if (names.size() == members.size()) return std::vector<std::string_view>(members.size());
    const bool have_files = std::ranges::all_of(
        members, [&](std::uint32_t index) { return function(index).file != 0; });
    std::vector<std::string_view> words;
    std::array<std::set<std::string_view>, 2> used;
    for (const std::uint32_t index : members) {
      words.push_back(
          base_name(have_files ? text(index, function(index).file) : object_path(index)));
      used[is_before(index) ? 0 : 1].insert(words.back());
    }
    const bool agree =
        std::ranges::includes(used[0], used[1]) || std::ranges::includes(used[1], used[0]);
    return agree ? words : std::vector<std::string_view>(members.size());
  }

 private:
  const Profile& before_;
  const Profile& after_;
};

struct MatchedFunction {
  StringId name;  // Among the stable names.
  std::string object;
  std::string file;
  Function details;
};

void use_matches(const StringTable& names, const std::vector<MatchedFunction>& matches,
                 std::span<const FunctionId> match_of, Profile& profile) {
  const auto are_parts_of_one = [&](FunctionId caller, FunctionId callee) {
    return caller != callee && match_of[caller] == match_of[callee];
  };
  for (Thread& thread : profile.threads) {
    CallEdges& calls = thread.calls;
    for (std::size_t edge = 0; edge < calls.site.size(); ++edge) {
      if (are_parts_of_one(profile.locations[calls.site[edge]].function, calls.callee[edge])) {
        calls.count[edge] = 0;
        for (std::vector<std::uint64_t>& costs : calls.costs) costs[edge] = 0;
      }
      calls.callee[edge] = match_of[calls.callee[edge]];
    }
    ContextTree& tree = thread.contexts;
    std::vector<ContextId> holder(tree.parent.size());  // Itself, or the part that called it.
    std::iota(holder.begin(), holder.end(), 0);
    for (ContextId node = 0; node < holder.size(); ++node) {
      const ContextId parent = tree.parent[node];
      if (parent == kNoId) continue;
      tree.parent[node] = holder[parent];
      if (!are_parts_of_one(tree.function[parent], tree.function[node])) continue;
      holder[node] = holder[parent];
      tree.calls[node] = 0;
      for (auto& costs : tree.costs) costs[holder[node]] += std::exchange(costs[node], 0);
    }
    for (FunctionId& function : tree.function) function = match_of[function];
  }
  for (Location& location : profile.locations) location.function = match_of[location.function];
  forget_spreads(profile);
  profile.functions.clear();
  profile.objects.clear();
  absl::flat_hash_map<StringId, ObjectId> objects;
  for (const MatchedFunction& match : matches) {
    const auto [object, is_new] =
        objects.try_emplace(profile.strings.intern(match.object), objects.size());
    if (is_new) profile.objects.push_back({.path = object->first});
    Function& function = profile.functions.emplace_back(match.details);
    function.name = profile.strings.intern(names[match.name]);
    function.object = object->second;
    function.file = profile.strings.intern(match.file);
  }
}

}  // namespace

std::string stable_name(std::string_view name) {
  return without_rust_hashes(without_build_marks(demangle(without_build_marks(name))));
}

void match_functions(Profile& before, Profile& after) {
  const BothProfiles both(before, after);
  StringTable names;
  std::vector<StringId> name_of;
  for (std::uint32_t index = 0; index < both.size(); ++index) {
    name_of.push_back(names.intern(stable_name(both.text(index, both.function(index).name))));
  }
  Grouping namesakes(name_of, names.size());
  std::vector<MatchedFunction> matches;
  std::vector<FunctionId> match_of(both.size());
  for (StringId name = 0; name < names.size(); ++name) {
    const std::span<const std::uint32_t> members = namesakes[name];
    const std::vector<std::string_view> qualifiers = both.qualifiers(members);
    std::map<std::string_view, FunctionId> ids;
    for (std::size_t member = 0; member < members.size(); ++member) {
      const std::uint32_t index = members[member];
      const auto [id, is_new] = ids.try_emplace(qualifiers[member], matches.size());
      match_of[index] = id->second;
      if (!is_new) continue;
      const Function& function = both.function(index);
      matches.push_back({name, std::string(both.object_path(index)),
                         std::string(both.text(index, function.file)), function});
    }
  }
  const std::size_t after_count = after.functions.size();
  use_matches(names, matches, std::span(match_of).first(after_count), after);
  use_matches(names, matches, std::span(match_of).subspan(after_count), before);
}

}  // namespace callscope
