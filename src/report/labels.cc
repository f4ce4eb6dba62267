#include "report/labels.h"

#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

constexpr std::size_t kLongestShortName = 120;
constexpr std::size_t kMostGuides = 16;

// Tries shorten(text, 0), shorten(text, 1) and so on for each text, until no other has the same.
// From some step on, `shorten` must give the whole text.
template <typename Shorten>
std::vector<std::string> distinct_labels(const StringTable& strings,
                                         const std::vector<StringId>& ids, NameLength length,
                                         Shorten shorten) {
  std::map<StringId, std::string> label_of;
  for (const StringId id : ids) label_of.try_emplace(id, strings[id]);
  std::vector<StringId> undecided;
  if (length == NameLength::kShort) {
    for (const auto& entry : label_of) undecided.push_back(entry.first);
  }
  for (std::size_t step = 0; !undecided.empty(); ++step) {
    std::map<std::string, std::size_t> uses;
    for (const StringId id : undecided) ++uses[label_of[id] = shorten(strings[id], step)];
    std::erase_if(undecided, [&](StringId id) { return uses[label_of[id]] == 1; });
  }
  for (auto& [id, label] : label_of) {
    label = id == 0 ? "[unknown]" : printable(label);
    if (length == NameLength::kShort) label = elide_middle(label, kLongestShortName);
  }
  std::vector<std::string> labels;
  labels.reserve(ids.size());
  for (const StringId id : ids) labels.push_back(label_of[id]);
  return labels;
}

// The base name and `directories` more parts before it.
std::string path_tail(std::string_view path, std::size_t directories) {
  for (std::size_t start = path.size(); start > 0; --start) {
    if (path[start - 1] == '/' && directories-- == 0) return std::string(path.substr(start));
  }
  return std::string(path);
}

// Whether a later row has the same parent.
std::vector<bool> find_later_siblings(const std::vector<CostRow>& rows) {
  std::vector<bool> has_later_sibling(rows.size());
  std::vector<bool> seen_at_depth;
  for (std::size_t index = rows.size(); index-- > 0;) {
    seen_at_depth.resize(rows[index].depth + std::size_t{1});
    has_later_sibling[index] = seen_at_depth.back();
    seen_at_depth.back() = true;
  }
  return has_later_sibling;
}

}  // namespace

std::vector<std::string> function_labels(const Profile& profile, const std::vector<CostRow>& rows,
                                         NameLength length) {
  std::vector<StringId> names;
  for (const CostRow& row : rows) names.push_back(profile.functions[row.function].name);
  std::vector<std::string> labels = name_labels(profile.strings, names, length);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const FunctionKind kind = profile.functions[rows[row].function].kind;
    if (kind == FunctionKind::kInlined) labels[row] += " (inlined)";
  }
  return labels;
}

std::vector<std::string> name_labels(const StringTable& strings, const std::vector<StringId>& names,
                                     NameLength length) {
  return distinct_labels(strings, names, length, [](std::string_view name, std::size_t step) {
    return step == 0 ? short_name(name) : std::string(name);
  });
}

std::vector<std::string> path_labels(const Profile& profile, const std::vector<StringId>& paths,
                                     NameLength length) {
  return distinct_labels(profile.strings, paths, length, path_tail);
}

std::vector<std::string> tree_guides(const std::vector<CostRow>& rows) {
  const std::vector<bool> has_later_sibling = find_later_siblings(rows);
  std::vector<std::string> guides;
  std::vector<std::string_view> margin;   // One piece for each fork above the row.
  std::vector<std::size_t> margin_below;  // Its length below the latest row of each depth.
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::uint32_t depth = rows[index].depth;
    const bool is_first_child = depth == margin_below.size();
    const bool is_only_child = is_first_child && !has_later_sibling[index];
    margin_below.resize(depth);
    margin.resize(depth == 0 ? 0 : margin_below.back());
    // An only child keeps its place until it forks: then its children stand under its name.
    const bool parent_is_chained = depth > 0 && is_first_child && guides.back().ends_with("↳ ");
    if (parent_is_chained && !is_only_child) {
      margin.emplace_back("  ");
      margin_below.back() = margin.size();
    }
    std::string& guide = guides.emplace_back();
    const std::size_t hidden = margin.size() / kMostGuides * kMostGuides;
    if (hidden > 0) guide = format_text("[depth {}] ", depth);
    for (std::size_t piece = hidden; piece < margin.size(); ++piece) guide += margin[piece];
    if (depth > 0 && is_only_child) {
      guide += "↳ ";
    } else if (depth > 0) {
      guide += has_later_sibling[index] ? "├ " : "└ ";
      margin.emplace_back(has_later_sibling[index] ? "│ " : "  ");
    }
    margin_below.push_back(margin.size());
  }
  return guides;
}

}  // namespace callscope
