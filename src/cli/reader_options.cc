#include "cli/reader_options.h"

#include <unistd.h>

#include <charconv>

namespace callscope {
namespace {

PathMove parse_move(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (text.empty() || equals == 0) throw UsageError("OLD=NEW or a directory");
  if (equals == std::string::npos) return {std::nullopt, text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace

double parse_percent(std::string_view text) {
  if (text.ends_with('%')) text.remove_suffix(1);
  double percent = -1;
  const char* end = text.data() + text.size();
  const bool is_number = std::from_chars(text.data(), end, percent).ptr == end;
  if (is_number && percent >= 0 && percent <= 100) return percent;
  throw UsageError("a percentage from 0 to 100");
}

void add_view_options(OptionParser& parser, ProfileView& view) {
  parser.custom(
      "--focus", "F", [&view](const std::string& name) { view.focus.push_back(name); },
      "Keep only the stacks that pass through F (may be repeated)");
  parser.custom(
      "--ignore", "F", [&view](const std::string& name) { view.ignore.push_back(name); },
      "Drop the stacks that pass through F (may be repeated)");
  parser.flag("--exact-frames", view.exact_frames, "Drop the frames that a sampler guessed");
  parser.flag("--inlined", view.separates_inlined, "Treat inlined functions as functions");
}

NamedProfile load_viewed(InputFile& input, Detail detail, const ProfileView& view) {
  NamedProfile named{input.name(), load_profile(input, detail)};
  blaming(named.name, [&] { apply_view(view, named.profile); });
  return named;
}

void add_source_map_option(OptionParser& parser, std::vector<PathMove>& moves) {
  const auto take_move = [&moves](const std::string& text) { moves.push_back(parse_move(text)); };
  parser.custom("--source-map", "OLD=NEW", take_move,
                "Look under NEW for files that were under OLD. A directory alone is searched for "
                "any end of their paths (may be repeated)");
}

void TableOptions::add_to(OptionParser& parser, const std::string& row_names,
                          const std::string& what) {
  parser.number(row_names, "N", rows_, "Show the first N " + what);
  parser.flag("--all", all, "Show all " + what);
  parser.flag("--full-names", full_names_, "Show names and paths whole");
  parser.flag("--json", json, format_text("Print JSON, with all {} unless limited", what));
}

std::uint64_t TableOptions::most_rows(std::uint64_t on_a_screen) const {
  if (rows_ == kNotGiven) return all || json ? UINT64_MAX : on_a_screen;
  return rows_ == 0 ? UINT64_MAX : rows_;
}

TextMedium TableOptions::medium() const {
  return {.colour = wants_colour(STDOUT_FILENO),
          .width = full_names_ ? std::nullopt : terminal_columns(STDOUT_FILENO),
          .names = full_names_ ? NameLength::kFull : NameLength::kShort};
}

}  // namespace callscope
