#include "compat/annotate_options.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <filesystem>
#include <set>

#include "compat/commands.h"
#include "support/output_file.h"

namespace callscope::compat {
namespace {

constexpr std::string_view kAnnotateHelp =
    R"(Usage: callgrind_annotate [OPTION...] [PROFILE [SOURCE...]]

Prints a Callgrind file's functions and sources, in the layout that scripts expect.
`callscope report` and `callscope annotate` show more.

  --show=A,B              Show only these events
  --sort=A[:PERCENT],B    Sort by these events, each with its own threshold
  --threshold=PERCENT     List functions until they make up this much [99]
  --show-percs=yes|no     Show each count's share [yes]
  --inclusive=no|yes      Add the cost of callees
  --tree=none|caller|calling|both
  --auto=yes|no           Annotate the files of the listed functions [yes]
  --context=N             Lines around each line with a cost [8]
  -I, --include=DIR       Also look for sources here
)";

double parse_threshold(std::string text) {
  if (text.ends_with('%')) text.pop_back();
  double percent = 0;
  if (!absl::SimpleAtod(text, &percent) || !(percent >= 0 && percent <= 100)) {
    throw Error("a threshold is a number from 0 to 100, not '{}'.", text);
  }
  return percent;
}

std::vector<AnnotateOptions::SortKey> parse_sort_keys(const std::string& list) {
  std::vector<AnnotateOptions::SortKey> keys;
  for (const std::string& key : std::vector<std::string>(absl::StrSplit(list, ','))) {
    const std::size_t colon = key.find(':');
    keys.push_back({key.substr(0, colon), std::nullopt});
    if (colon != std::string::npos) keys.back().threshold = parse_threshold(key.substr(colon + 1));
  }
  return keys;
}

// False if it is unknown, or its value is.
bool take_annotate_flag(const std::string& name, const std::string& value,
                        AnnotateOptions& options) {
  const auto take_yes_or_no = [&](bool& target) {
    return (target = value == "yes") || value == "no";
  };
  if (name == "--show-percs") return take_yes_or_no(options.shows_shares);
  if (name == "--auto") return take_yes_or_no(options.annotates_automatically);
  if (name == "--inclusive") return take_yes_or_no(options.is_inclusive);
  if (name == "--context") return absl::SimpleAtoi(value, &options.context_lines);
  if (name == "--tree") {
    options.shows_callers = value == "caller" || value == "both";
    options.shows_callees = value == "calling" || value == "both";
    return options.shows_callers || options.shows_callees || value == "none";
  }
  if (name == "--show") {
    options.shown_events = absl::StrSplit(value, ',');
  } else if (name == "--sort") {
    options.sort_keys = parse_sort_keys(value);
  } else if (name == "--threshold") {
    options.threshold = parse_threshold(value);
  } else if (name == "--include" || name == "-I") {
    options.include_directories.push_back(value);
  } else {
    return false;
  }
  return true;
}

std::string first_callgrind_file() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("."))
    names.insert(entry.path().filename());
  const auto found = names.lower_bound("callgrind.out");
  if (found == names.end() || !found->starts_with("callgrind.out")) {
    throw Error("there is no callgrind.out file here. Name a profile.");
  }
  return *found;
}

}  // namespace

std::optional<AnnotateOptions> parse_annotate_options(const std::vector<std::string>& arguments) {
  AnnotateOptions options;
  for (const std::string& word : arguments) {
    if (word == "-h" || word == "--help" || word == "--version") {
      print_output(word == "--version" ? format_text("callgrind_annotate-{}\n", kValgrindVersion)
                                       : std::string(kAnnotateHelp));
      return std::nullopt;
    }
    const std::size_t equals = std::min(word.find('='), word.size() - 1);
    if (!word.starts_with('-') || word == "-") {
      (options.profile.empty() ? options.profile : options.sources.emplace_back()) = word;
    } else if (word.starts_with("-I") && !word.starts_with("-I=")) {
      options.include_directories.push_back(word.substr(2));
    } else if (word[equals] != '=' ||
               !take_annotate_flag(word.substr(0, equals), word.substr(equals + 1), options)) {
      throw Error("bad option '{}'. See 'callgrind_annotate --help'.", word);
    }
  }
  if (options.profile.empty()) options.profile = first_callgrind_file();
  return options;
}

}  // namespace callscope::compat
