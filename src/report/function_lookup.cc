#include "report/function_lookup.h"

#include <absl/strings/ascii.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "analysis/flat_costs.h"
#include "analysis/function_matching.h"
#include "analysis/selection.h"
#include "support/error.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

using Matcher = bool (*)(const std::string& name, const std::string& query);

bool is_exactly(const std::string& name, const std::string& query) { return name == query; }

// "max<>" as tables show it, "max<int>" and plain "max" all name "int max<int>(int, int)".
bool is_without_parameters(const std::string& name, const std::string& query) {
  const std::size_t start = name.find(query + '(');
  const bool follows_return_type =
      start != std::string::npos && start > 0 && name[start - 1] == ' ' && query.ends_with('>');
  if (start == 0 || (follows_return_type && name.find('(') >= start)) return true;
  const std::string brief = short_name(name);
  return brief == query || brief == query + "<>";
}

bool is_clone_of(const std::string& name, const std::string& query) {
  return name.starts_with(query) && stable_name(name) == query;
}

bool is_without_scope(const std::string& name, const std::string& query) {
  const std::string brief = short_name(name);
  return brief.ends_with("::" + query) || brief.ends_with("::" + query + "<>");
}

bool matches_glob(const std::string& name, const std::string& query) {
  return fnmatch(query.c_str(), name.c_str(), 0) == 0 ||
         fnmatch(query.c_str(), short_name(name).c_str(), 0) == 0;
}

// One holds the other, or they differ only in two neighbouring letters, as after a slip.
bool is_similar(const std::string& name, const std::string& query) {
  constexpr std::size_t kShortestTelling = 3;
  const std::string brief = absl::AsciiStrToLower(short_name(name));
  const std::string wanted = absl::AsciiStrToLower(query);
  if (brief.find(wanted) != std::string::npos) return true;
  if (brief.size() < kShortestTelling || wanted.size() < kShortestTelling) return false;
  if (wanted.starts_with(brief + '(')) return true;
  const auto front = std::mismatch(brief.begin(), brief.end(), wanted.begin(), wanted.end());
  const auto back = std::mismatch(brief.rbegin(), brief.rend(), wanted.rbegin(), wanted.rend());
  const auto same = (front.first - brief.begin()) + (back.first - brief.rbegin());
  return same >= 2 && same + 2 >= std::max(std::ssize(brief), std::ssize(wanted));
}

std::string_view name_of(const Profile& profile, const CostRow& row) {
  return profile.strings[profile.functions[row.function].name];
}

std::vector<CostRow> matching_rows(const Profile& profile, const std::vector<CostRow>& rows,
                                   const std::string& query, Matcher matches) {
  std::vector<CostRow> found;
  for (const CostRow& row : rows) {
    if (matches(std::string(name_of(profile, row)), query)) found.push_back(row);
  }
  return found;
}

std::string advice_for(const Profile& profile, const std::vector<CostRow>& rows,
                       const std::string& query) {
  constexpr std::size_t kMostSuggestions = 5;
  constexpr std::size_t kLongestName = 100;
  const auto is_the_query = [&](const InlineFrame& frame) {
    return is_without_parameters(std::string(profile.strings[frame.name]), query);
  };
  if (std::any_of(profile.inline_frames.begin(), profile.inline_frames.end(), is_the_query)) {
    return "It was inlined into its callers: see its cost with 'report --inlined'.";
  }
  std::string names;
  std::size_t count = 0;
  for (const CostRow& row : matching_rows(profile, rows, query, is_similar)) {
    const std::string entry =
        "\n  " + elide_middle(printable(short_name(name_of(profile, row))), kLongestName);
    if ((names + '\n').find(entry + '\n') != std::string::npos) continue;
    names += entry;
    if (++count == kMostSuggestions) break;
  }
  if (!names.empty()) return "Similar names:" + names;
  return "Try a glob such as '*parse*', or list all functions with --all.";
}

}  // namespace

std::vector<FunctionId> function_ids(const std::vector<CostRow>& rows) {
  std::vector<FunctionId> ids;
  for (const CostRow& row : rows) ids.push_back(row.function);
  return ids;
}

std::vector<CostRow> functions_that_ran(const Profile& profile, EventId event) {
  return select_costliest(costs_by_function(profile, event), Order::kInclusive, {}).rows;
}

std::vector<CostRow> matching_functions(const Profile& profile, const std::vector<CostRow>& rows,
                                        const std::string& query) {
  for (const Matcher matches : std::array<Matcher, 5>{
           is_exactly, is_without_parameters, is_clone_of, is_without_scope, matches_glob}) {
    std::vector<CostRow> found = matching_rows(profile, rows, query, matches);
    if (!found.empty()) return found;
  }
  return {};
}

std::vector<CostRow> find_functions(const Profile& profile, const std::vector<CostRow>& rows,
                                    const std::string& query) {
  std::vector<CostRow> found = matching_functions(profile, rows, query);
  if (!found.empty()) return found;
  throw Error("no function '{}' ran. {}", query, advice_for(profile, rows, query));
}

}  // namespace callscope
