#include "formats/callgrind_names.h"

#include <charconv>

#include "formats/callgrind_fields.h"

namespace callscope {
namespace {

bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// pprof marks a callee as "f [1/2]" in a call tree, but not the function itself.
std::string_view without_tree_mark(std::string_view name) {
  if (!name.ends_with(']')) return name;
  const std::size_t open = name.rfind(" [");
  const std::size_t slash = name.rfind('/');
  const bool is_mark = open < slash && slash != std::string_view::npos &&
                       is_all_digits(name.substr(open + 2, slash - open - 2)) &&
                       is_all_digits(name.substr(slash + 1, name.size() - slash - 2));
  return is_mark ? name.substr(0, open) : name;
}

}  // namespace

CallgrindNames::Name CallgrindNames::read(std::string_view value) {
  value = trimmed(value);
  if (value.size() < 2 || value[0] != '(' || !is_digit(value[1])) return intern(value);
  std::uint64_t id = 0;
  const auto [end, failure] = std::from_chars(value.begin() + 1, value.end(), id);
  if (end == value.end()) throw Error("the id of a name has no ')'. Is the file cut?");
  if (failure != std::errc() || *end != ')') return intern(value);
  if (end + 1 != value.end()) return names_[id] = intern(trimmed({end + 1, value.end()}));
  const auto known = names_.find(id);
  if (known == names_.end()) {
    throw Error("the name ({}) was never defined. Is a part of the file missing?", id);
  }
  return known->second;
}

CallgrindNames::Name CallgrindNames::intern(std::string_view text) {
  if (kind_ == Kind::kPath) {
    if (text.starts_with("/./")) text.remove_prefix(2);  // See CallgrindKeys::path_of().
    return {strings_.intern(text == "???" ? "" : text)};
  }
  text = without_tree_mark(text);
  const std::size_t last = text.find_last_not_of("0123456789");
  const bool is_recursive =
      last != std::string_view::npos && last > 0 && text[last] == '\'' && last + 1 < text.size();
  if (is_recursive) text = text.substr(0, last);
  return {strings_.intern(text.empty() ? "???" : text), is_recursive};
}

}  // namespace callscope
