#include "report/text_report.h"

#include <algorithm>
#include <array>

#include "report/report_columns.h"
#include "support/text.h"

namespace callscope {
namespace {

struct Noun {
  std::string_view one;
  std::string_view many;
};

Noun more_of(const ReportRequest& request) {
  constexpr std::array<Noun, 6> kBySubject{{{"more function", "more functions"},
                                            {"more line", "more lines"},
                                            {"more file", "more files"},
                                            {"more object", "more objects"},
                                            {"more thread", "more threads"},
                                            {"more process", "more processes"}}};
  if (request.tree) return {"more stack", "more stacks"};
  return kBySubject.at(static_cast<std::size_t>(request.subject));
}

class TextReport {
 public:
  TextReport(const Profile& profile, const Report& report, NameLength length,
             const TextMedium& medium, OutputFile& output)
      : profile_(profile), report_(report), length_(length), medium_(medium), output_(output) {}

  void write_summary() {
    const Event& event = profile_.events[report_.event];
    write_line(fitted("Command: " + printable(profile_.command)));
    std::string total = format_text("Total:   {} {}", with_commas(report_.total), event.name);
    if (!event.description.empty()) total += format_text(" ({})", event.description);
    if (event.accuracy != Accuracy::kExact) total += format_text(", {}", name_of(event.accuracy));
    if (profile_.threads.size() > 1) {
      total += format_text(" in {} threads of {}", with_commas(profile_.threads.size()),
                           counted(profile_.processes.size(), "process", "processes"));
    }
    write_line(printable(total));
    write_other_events();
    for (const std::string& caveat : profile_.caveats) {
      write_line(styled("Caveat:", Style::kYellow, medium_.colour) + "  " + printable(caveat));
    }
  }

  void write_list(const Selection& list, const std::string& function_heading, Noun more,
                  bool inclusive_first) {
    const bool is_tree = !list.rows.empty() && list.rows.front().depth != kNoId;
    write_line("");
    if (!list.rows.empty()) {
      if (is_tree) write_aside("↳ is called by the row just above. ├ and └ share a caller.");
      std::vector<TextColumn> columns = figure_columns(list.rows, report_.total, inclusive_first);
      for (TextColumn& column : name_columns(profile_, list.rows, length_, function_heading)) {
        columns.push_back(std::move(column));
      }
      write_table(std::move(columns), medium_, output_);
    }
    if (list.rows_left_out == 0) return;
    std::string rest = counted(list.rows_left_out, more.one, more.many);
    // The cost of the stacks left out is in the inclusive costs of those shown.
    if (list.self_left_out && !is_tree) {
      rest += format_text(" with {} self ({})", with_commas(*list.self_left_out),
                          percent_of(*list.self_left_out, report_.total));
    }
    write_left_out(rest);
  }

  void write_neighbourhood(const Neighbourhood& neighbourhood) {
    write_line("");
    write_function(neighbourhood.function);
    write_neighbours(neighbourhood.callers, "Caller", {"more caller", "more callers"},
                     "No function calls it.");
    write_neighbours(neighbourhood.callees, "Callee", {"more callee", "more callees"},
                     "It calls no function.");
  }

  void write_left_out(const std::string& what) {
    write_aside(format_text("... and {}. See more with -n N or --all.", what));
  }

  void write_line(const std::string& text) { output_.write(text + '\n'); }

 private:
  void write_aside(const std::string& text) {
    write_line(styled(text, Style::kDim, medium_.colour));
  }

  [[nodiscard]] std::string fitted(const std::string& text) const {
    constexpr std::size_t kLongestLine = 200;
    if (length_ == NameLength::kFull) return text;
    return elide_middle(text, medium_.width.value_or(kLongestLine));
  }

  [[nodiscard]] std::string cost_text(std::uint64_t cost) const {
    return format_text("{} ({})", with_commas(cost), percent_of(cost, report_.total));
  }

  void write_other_events() {
    std::string names;
    for (EventId event = 0; event < profile_.events.size(); ++event) {
      if (event != report_.event) names += ' ' + printable(profile_.events[event].name);
    }
    if (!names.empty()) write_line(format_text("Also:   {} (choose with --event)", names));
  }

  void write_function(const CostRow& row) {
    const Function& function = profile_.functions[row.function];
    write_line(
        styled(fitted(printable(profile_.strings[function.name])), Style::kBold, medium_.colour));
    std::string place(profile_.strings[profile_.objects[function.object].path]);
    if (function.file != 0) {
      place = format_text("{}:{} in {}", profile_.strings[function.file], function.line, place);
    }
    write_line(fitted("  " + printable(place)));
    write_line(format_text("  {}, self {}{}", counted(*row.calls, "call", "calls"),
                           cost_text(*row.self),
                           row.inclusive ? ", inclusive " + cost_text(*row.inclusive) : ""));
  }

  void write_neighbours(const std::optional<Selection>& list, const std::string& heading, Noun more,
                        const std::string& if_none) {
    if (!list) return;
    write_list(*list, heading, more, true);
    if (list->rows.empty() && list->rows_left_out == 0) write_line(if_none);
    const auto is_free = [](const CostRow& row) { return row.inclusive == 0; };
    if (report_.event == 0 && std::any_of(list->rows.begin(), list->rows.end(), is_free)) {
      write_aside("A recursive call shows no cost, because the outer call holds it.");
    }
  }

  const Profile& profile_;
  const Report& report_;
  NameLength length_;
  const TextMedium& medium_;
  OutputFile& output_;
};

}  // namespace

void write_text_report(const Profile& profile, const ReportRequest& request, const Report& report,
                       NameLength length, const TextMedium& medium, OutputFile& output) {
  TextReport text(profile, report, length, medium, output);
  text.write_summary();
  if (report.neighbourhoods.empty()) {
    text.write_list(report.list, "Function", more_of(request),
                    request.tree || request.order == Order::kInclusive);
  }
  for (const Neighbourhood& neighbourhood : report.neighbourhoods) {
    text.write_neighbourhood(neighbourhood);
  }
  if (report.neighbourhoods_left_out > 0) {
    text.write_line("");
    text.write_left_out(counted(report.neighbourhoods_left_out, "more function that matches",
                                "more functions that match"));
  }
}

}  // namespace callscope
