#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "cli/command.h"
#include "cli/reader_options.h"
#include "formats/load_profile.h"
#include "report/comparison_output.h"
#include "support/background.h"
#include "support/messages.h"

namespace callscope {
namespace {

constexpr int kPastALimit = 3;

struct DiffOptions {
  std::string old_path;
  std::string new_path;
  ProfileView view;
  ComparisonRequest request;
  TableOptions table;
  bool markdown = false;
};

GrowthLimit parse_limit(const std::string& text) {
  GrowthLimit limit{.text = text, .event = {}};
  std::string_view amount = std::string_view(text).substr(0, text.find('@'));
  if (amount.size() < text.size()) limit.function = text.substr(amount.size() + 1);
  if (const std::size_t equals = amount.rfind('='); equals != std::string_view::npos) {
    limit.event = amount.substr(0, equals);
    amount.remove_prefix(equals + 1);
  }
  if (amount.starts_with('+')) amount.remove_prefix(1);
  limit.is_percent = amount.ends_with('%');
  if (limit.is_percent) amount.remove_suffix(1);
  const auto [end, failure] = std::from_chars(amount.begin(), amount.end(), limit.amount);
  if (failure != std::errc() || end != amount.end() || !std::isfinite(limit.amount) ||
      limit.amount < 0) {
    throw UsageError("a growth such as Ir=5%, Ir=1000 or Ir=5%@FUNCTION");
  }
  return limit;
}

DiffOptions parse_diff_options(OptionParser& parser) {
  const std::vector<std::string> subjects{"function", "call", "stack"};  // As in DifferenceSubject.
  DiffOptions options;
  ComparisonRequest& request = options.request;
  std::string by = subjects.front();
  bool inclusive = false;
  const auto take_limit = [&](const std::string& text) {
    request.limits.push_back(parse_limit(text));
  };
  const auto take_drift = [&](const std::string& text) {
    request.drift_percent = parse_percent(text);
  };
  const auto take_threshold = [&](const std::string& text) {
    request.least_percent = parse_percent(text);
    options.table.all = true;
  };
  parser.positional("OLD", options.old_path, "The earlier profile");
  parser.positional("NEW", options.new_path, "The later profile");
  parser.choice("--by", "WHAT", subjects, by, "What to compare");
  parser.flag("--inclusive", inclusive, "Compare costs including all that was called");
  parser.custom("--limit", "E=GROWTH", take_limit,
                "Exit with 3 if E grows by more, as in Ir=5% or Ir=1000. Ir=5%@F is for the "
                "function F (may be repeated)");
  parser.custom("--drift", "PERCENT", take_drift,
                "How much sampled costs vary with the machine's speed (5)");
  add_view_options(parser, options.view);
  parser.text("--event", "E", request.event,
              "The event to compare, if not the first that both have");
  parser.custom("--threshold", "PERCENT", take_threshold,
                "Show changes of this share of the total");
  options.table.add_to(parser, "-n,--rows", "changes");
  parser.flag("--markdown", options.markdown, "Print Markdown, as for a pull request");
  parser.quiet_flag();
  parser.footer(
      "Examples:\n"
      "  callscope diff callscope.prof.old callscope.prof\n"
      "  callscope diff main.prof branch.prof --limit Ir=5% --markdown > comment.md");
  parser.parse();
  if (options.new_path.empty()) throw UsageError("name two profiles, the old one and the new one");
  if (options.old_path == "-" && options.new_path == "-") {
    throw UsageError("only one profile can come from standard input");
  }
  if (options.markdown && options.table.json)
    throw UsageError("--markdown does not go with --json");
  request.subject =
      static_cast<DifferenceSubject>(std::ranges::find(subjects, by) - subjects.begin());
  request.order = inclusive ? Order::kInclusive : Order::kSelf;
  request.most_rows = options.table.most_rows(20);
  return options;
}

NamedProfile load_side(const std::string& path, const ProfileView& view) {
  InputFile input(path);
  return load_viewed(input, Detail::kFunctions, view);
}

int run_diff(OptionParser& parser) {
  const DiffOptions options = parse_diff_options(parser);
  // A pipe waits for its turn, since one writer may feed both.
  std::error_code ignored;
  const bool is_file =
      options.new_path != "-" && std::filesystem::is_regular_file(options.new_path, ignored);
  auto loading =
      in_background_if(is_file, [&] { return load_side(options.new_path, options.view); });
  NamedProfile before = load_side(options.old_path, options.view);
  NamedProfile after = loading.get();
  const Comparison comparison = compare(before, after, options.request);
  const ComparisonView view{before, after, options.request, comparison};
  try {
    OutputFile output("-");
    if (options.table.json) {
      write_json_comparison(view, output);
    } else {
      const auto write = options.markdown ? write_markdown_comparison : write_text_comparison;
      write(view, {options.table.medium(), output});
    }
    output.commit();
  } catch (const OutputClosed&) {
    if (!comparison.exceeds_a_limit()) throw;  // `| head` must not open the gate.
  }
  for (const Comparison::Verdict& verdict : comparison.verdicts) {
    if (verdict.is_exceeded) print_error(describe_excess(after.profile, verdict));
  }
  return comparison.exceeds_a_limit() ? kPastALimit : 0;
}

const CommandRegistration kDiffCommand({.name = "diff",
                                        .summary = "Show what changed between two profiles",
                                        .statuses = kReaderStatuses,
                                        .run = run_diff});

}  // namespace
}  // namespace callscope
