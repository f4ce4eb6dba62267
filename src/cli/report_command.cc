#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "cli/command.h"
#include "formats/load_profile.h"
#include "profile/profile_file.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "symbols/advice.h"

namespace callscope {
namespace {

constexpr std::uint64_t kUnlimited = RowLimits().most_rows;
constexpr std::uint64_t kNotGiven = kUnlimited - 1;
constexpr std::uint64_t kScreenOfRows = 20;
constexpr std::uint64_t kScreenOfStacks = 40;
constexpr std::uint64_t kScreenOfFunctions = 3;

struct ReportOptions {
  std::string path = kDefaultProfileName;
  ReportRequest request;
  bool json = false;
  bool full_names = false;
};

double parse_percent(std::string_view text) {
  if (text.ends_with('%')) text.remove_suffix(1);
  double percent = -1;
  const char* end = text.data() + text.size();
  const bool is_number = std::from_chars(text.data(), end, percent).ptr == end;
  if (is_number && percent >= 0 && percent <= 100) return percent;
  throw UsageError("a percentage from 0 to 100");
}

void check_combination(const ReportRequest& request, const std::string& by) {
  const bool lists_calls = request.callers_of || request.callees_of;
  const bool by_source = request.subject == Subject::kLine || request.subject == Subject::kFile;
  if (request.tree && request.callers_of) {
    throw UsageError("--tree does not go with --callers. Start it at a function with --callees");
  }
  if (request.subject == Subject::kFunction) return;
  if (request.tree) throw UsageError("--tree does not go with '--by {}'", by);
  if (lists_calls && request.subject != Subject::kLine) {
    throw UsageError("--callers and --callees go with '--by line', not '--by {}'", by);
  }
  if (!lists_calls && by_source && request.order == Order::kInclusive) {
    throw UsageError("a {} has no inclusive cost. '--callees F --by line' shows that of F's calls",
                     by);
  }
}

// People get one screen unless they say otherwise. Programs get everything.
void choose_limits(std::uint64_t rows, bool wants_all, ReportRequest& request) {
  if (rows != kNotGiven) {
    request.most_rows = request.most_functions = rows == 0 ? kUnlimited : rows;
  } else if (!wants_all) {
    request.most_rows = request.tree ? kScreenOfStacks : kScreenOfRows;
    request.most_functions = kScreenOfFunctions;
  }
}

ReportOptions parse_options(OptionParser& parser) {
  // In the order of Subject.
  const std::vector<std::string> subjects{"function", "line",   "file",
                                          "object",   "thread", "process"};
  ReportOptions options;
  ReportRequest& request = options.request;
  std::string by = subjects.front();
  std::uint64_t rows = kNotGiven;
  bool inclusive = false;
  bool all = false;
  const auto take_callers = [&](const std::string& name) { request.callers_of = name; };
  const auto take_callees = [&](const std::string& name) { request.callees_of = name; };
  const auto take_threshold = [&](const std::string& text) {
    request.least_percent = parse_percent(text);
    all = true;
  };
  parser.positional("FILE", options.path, "The profile (callscope.prof), or - for standard input");
  parser.choice("--by", "WHAT", subjects, by, "What to sum costs by");
  parser.flag("--inclusive", inclusive, "Sort by the cost including all that was called");
  parser.flag("--tree", request.tree, "Show the stacks, from the outermost function down");
  parser.custom("--callers", "F", take_callers, "Show who called the function F");
  parser.custom("--callees", "F", take_callees, "Show what F called. With --tree, start at F");
  parser.text("--event", "E", request.event, "The event to show, if not the profile's first");
  parser.number("-n,--limit", "N", rows, "Show the N costliest rows");
  parser.custom("--threshold", "PERCENT", take_threshold, "Show the rows with at least this share");
  parser.flag("--all", all, "Show every row");
  parser.flag("--full-names", options.full_names, "Show names and paths whole");
  parser.flag("--json", options.json, "Print JSON, with every row unless limited");
  parser.quiet_flag();
  parser.footer(
      "F is a function's name, with or without parameters and scope, or a glob.\n\n"
      "Examples:\n"
      "  callscope report --inclusive\n"
      "  callscope report --callers malloc --by line\n"
      "  callscope report --tree --callees 'Parser::*' --threshold 1");
  parser.parse();
  request.subject = static_cast<Subject>(std::ranges::find(subjects, by) - subjects.begin());
  request.order = inclusive ? Order::kInclusive : Order::kSelf;
  check_combination(request, by);
  choose_limits(rows, all || options.json, request);
  return options;
}

int run_report(OptionParser& parser) {
  const ReportOptions options = parse_options(parser);
  InputFile input(options.path);
  const Profile profile = load_profile(input);
  const Report report =
      blaming(input.name(), [&] { return build_report(profile, options.request); });
  OutputFile output("-");
  if (options.json) {
    write_json_report(profile, report, output);
  } else {
    const TextMedium medium{
        .colour = wants_colour(STDOUT_FILENO),
        .width = options.full_names ? std::nullopt : terminal_columns(STDOUT_FILENO)};
    write_text_report(profile, options.request, report,
                      options.full_names ? NameLength::kFull : NameLength::kShort, medium, output);
    output.write(advise_on_symbols(profile, report.event, options.path));
  }
  output.commit();
  return 0;
}

const CommandRegistration kRegistration({.name = "report",
                                         .summary = "Show where the cost of a profile lies",
                                         .statuses = kReaderStatuses,
                                         .run = run_report});

}  // namespace
}  // namespace callscope
