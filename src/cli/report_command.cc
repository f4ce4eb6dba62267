#include <algorithm>

#include "cli/command.h"
#include "cli/reader_options.h"
#include "formats/load_profile.h"
#include "profile/profile_file.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "sample/perf_data.h"
#include "symbols/advice.h"

namespace callscope {
namespace {

struct ReportOptions {
  std::string path = kDefaultProfileName;
  ProfileView view;
  ReportRequest request;
  TableOptions table;
};

void check_report_request(const ReportRequest& request, const std::string& by) {
  const bool lists_calls = request.callers_of || request.callees_of;
  const bool by_source = request.subject == Subject::kLine || request.subject == Subject::kFile;
  if (request.shape == Shape::kBottomUp && request.callees_of) {
    throw UsageError("a tree goes down from --callees or up from --callers, and not both ways");
  }
  if (request.shape == Shape::kCycles && lists_calls) {
    throw UsageError("--cycles does not go with --callers or --callees");
  }
  if (!request.extra_events.empty() && (request.is_tree() || lists_calls)) {
    throw UsageError("--show goes with a list, not with a tree, --callers or --callees");
  }
  if (request.by_imbalance &&
      (request.shape != Shape::kList || lists_calls || request.subject != Subject::kFunction)) {
    throw UsageError("--imbalance goes only with a list of functions");
  }
  if (request.subject == Subject::kFunction) return;
  if (request.shape != Shape::kList)
    throw UsageError("trees and cycles do not go with '--by {}'", by);
  if (lists_calls && request.subject != Subject::kLine) {
    throw UsageError("--callers and --callees go with '--by line', not '--by {}'", by);
  }
  if (!lists_calls && by_source && request.order == Order::kInclusive) {
    throw UsageError("a {} has no inclusive cost. '--callees F --by line' shows that of F's calls",
                     by);
  }
}

ReportOptions parse_report_options(OptionParser& parser) {
  // In the order of Subject.
  const std::vector<std::string> subjects{"function", "line",   "file",
                                          "object",   "thread", "process"};
  ReportOptions options;
  ReportRequest& request = options.request;
  std::string by = subjects.front();
  bool inclusive = false;
  bool tree = false;
  bool bottom_up = false;
  bool cycles = false;
  const auto take_callers = [&](const std::string& name) { request.callers_of = name; };
  const auto take_callees = [&](const std::string& name) { request.callees_of = name; };
  const auto take_extra = [&](const std::string& name) { request.extra_events.push_back(name); };
  const auto take_threshold = [&](const std::string& text) {
    request.least_percent = parse_percent(text);
    options.table.all = true;
  };
  parser.positional("FILE", options.path, "The profile (callscope.prof), or - for standard input");
  parser.choice("--by", "WHAT", subjects, by, "What to sum costs by");
  parser.flag("--inclusive", inclusive, "Sort by the cost including all that was called");
  parser.flag("--imbalance", request.by_imbalance,
              "Sort merged ranks' functions by how far their maximum is above their mean");
  parser.flag("--tree", tree, "Show the stacks, from the outermost function down");
  parser.flag("--bottom-up", bottom_up, "Show the stacks, from the innermost function up");
  parser.flag("--cycles", cycles, "Show the functions that call themselves or one another");
  parser.custom("--callers", "F", take_callers, "Show who called F. With --tree, go up from F");
  parser.custom("--callees", "F", take_callees, "Show what F called. With --tree, go down from F");
  add_view_options(parser, options.view);
  parser.text("--event", "E", request.event, "The event to show, if not the profile's first");
  parser.custom("--show", "E", take_extra, "Add a column for another event (may be repeated)");
  parser.custom("--threshold", "PERCENT", take_threshold, "Show the rows with at least this share");
  options.table.add_to(parser, "-n,--limit", "rows");
  parser.quiet_flag();
  parser.footer(
      "F is a function's name, with or without parameters and scope, or a glob.\n"
      "E is an event, a sum such as CEst or 'Ir + 10*Bcm', or a rate such as\n"
      "D1-miss-rate or D1mr/Dr.\n\n"
      "Examples:\n"
      "  callscope report --inclusive\n"
      "  callscope report --callers malloc --by line\n"
      "  callscope report --tree --callees 'Parser::*' --threshold 1");
  parser.parse();
  if (cycles && (tree || bottom_up)) throw UsageError("--cycles does not go with a tree");
  request.subject = static_cast<Subject>(std::ranges::find(subjects, by) - subjects.begin());
  request.order = inclusive || cycles ? Order::kInclusive : Order::kSelf;
  if (cycles) request.shape = Shape::kCycles;
  if (tree) request.shape = Shape::kTopDown;
  if (bottom_up || (tree && request.callers_of)) request.shape = Shape::kBottomUp;
  check_report_request(request, by);
  if (request.by_imbalance && options.view.moves_costs()) {
    throw UsageError(
        "--imbalance does not go with --focus, --ignore, --inlined or --exact-frames. Apply them "
        "to each rank with 'convert --to callscope' before merging");
  }
  request.most_rows = options.table.most_rows(request.is_tree() ? 40 : 20);
  request.most_functions = options.table.most_rows(3);
  return options;
}

int run_report(OptionParser& parser) {
  const ReportOptions options = parse_report_options(parser);
  const Subject subject = options.request.subject;
  const bool needs_lines = subject == Subject::kLine || subject == Subject::kFile;
  InputFile input(options.path);
  const bool is_perf_data = sample::looks_like_perf_data(input.first_bytes(8));
  Profile profile = load_profile(input, needs_lines ? Detail::kLines : Detail::kFunctions);
  const Report report = blaming(input.name(), [&] {
    apply_view(options.view, profile);
    return build_report(profile, options.request);
  });
  OutputFile output("-");
  if (options.table.json) {
    write_json_report(profile, report, output);
  } else {
    write_text_report(profile, options.request, report, {options.table.medium(), output});
    output.write(advise_on_symbols(profile, report.event, options.path, !is_perf_data));
  }
  output.commit();
  return 0;
}

const CommandRegistration kReportCommand({.name = "report",
                                          .summary = "Show where the cost of a profile lies",
                                          .statuses = kReaderStatuses,
                                          .run = run_report});

}  // namespace
}  // namespace callscope
