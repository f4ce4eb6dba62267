#include "report/text_report.h"

#include <algorithm>
#include <array>

#include "report/rank_figures.h"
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
  if (request.shape == Shape::kTopDown) return {"more stack", "more stacks"};
  if (request.shape == Shape::kBottomUp) return {"more branch", "more branches"};
  return kBySubject.at(static_cast<std::size_t>(request.subject));
}

class TextReport {
 public:
  TextReport(const Profile& profile, const Report& report, const TextPage& page)
      : profile_(profile), report_(report), page_(page) {}

  void write_main_list(const ReportRequest& request) const {
    const Selection& list = report_.list;
    page_.write_line();
    if (request.is_tree() && !list.rows.empty()) {
      page_.write_aside(request.shape == Shape::kTopDown
                            ? "↳ is called by the row just above. ├ and └ share a caller."
                            : "↳ calls the row just above. ├ and └ call the same function.");
    }
    if (report_.spreads && !list.rows.empty()) {
      page_.write_aside(format_text("Min, mean and max are of the {} cost in one rank.",
                                    request.order == Order::kSelf ? "self" : "inclusive"));
    }
    if (request.shape == Shape::kCycles && list.rows.empty() && list.rows_left_out == 0) {
      page_.write_line("No function is recursive.");
    }
    write_list(list, "Function", more_of(request),
               request.is_tree() || request.order == Order::kInclusive);
    const auto has_mark = [](const ExtraColumn& column) {
      return std::ranges::count(column.has_few_samples, true) != 0;
    };
    if (std::ranges::any_of(report_.extra_columns, has_mark)) {
      page_.write_aside(
          format_text("? marks a figure that rests on fewer than {} samples.", kEnoughSamples));
    }
  }

  void write_neighbourhood(const Neighbourhood& neighbourhood) const {
    page_.write_line();
    write_function(profile_, neighbourhood.function, report_.total, page_);
    if (report_.spreads) {
      write_function_spreads(*report_.spreads, neighbourhood.function.function, page_);
    }
    write_neighbours(neighbourhood.callers, "Caller", {"more caller", "more callers"},
                     "No function calls it.");
    write_neighbours(neighbourhood.callees, "Callee", {"more callee", "more callees"},
                     "It calls no function.");
  }

 private:
  void write_list(const Selection& list, const std::string& function_heading, Noun more,
                  bool inclusive_first) const {
    if (!list.rows.empty()) {
      std::vector<TextColumn> columns = figure_columns(list.rows, report_.total, inclusive_first);
      if (report_.spreads && report_.neighbourhoods.empty()) {
        // On a narrow screen, the figures of the sum give way to those of the ranks.
        for (TextColumn& column : columns) column.is_optional = &column != &columns[1];
        const Order order = inclusive_first ? Order::kInclusive : Order::kSelf;
        std::ranges::move(spread_columns(*report_.spreads, list.rows, order),
                          std::back_inserter(columns));
      }
      for (const ExtraColumn& extra : report_.extra_columns) {
        columns.push_back(extra_text_column(extra));
      }
      for (TextColumn& column :
           name_columns(profile_, list.rows, page_.medium.names, function_heading)) {
        columns.push_back(std::move(column));
      }
      write_table(std::move(columns), page_.medium, page_.output);
    }
    if (list.rows_left_out == 0) return;
    std::string rest = counted(list.rows_left_out, more.one, more.many);
    // The cost of the stacks left out is in the inclusive costs of those shown.
    const bool is_tree = !list.rows.empty() && list.rows.front().depth != kNoId;
    if (list.self_left_out && !is_tree) {
      rest += format_text(" with {} self ({})", with_commas(*list.self_left_out),
                          percent_of(*list.self_left_out, report_.total));
    }
    page_.write_left_out(rest);
  }

  void write_neighbours(const std::optional<Selection>& list, const std::string& heading, Noun more,
                        const std::string& if_none) const {
    if (!list) return;
    page_.write_line();
    write_list(*list, heading, more, true);
    if (list->rows.empty() && list->rows_left_out == 0) page_.write_line(if_none);
    const auto is_free = [](const CostRow& row) { return row.inclusive == 0; };
    if (report_.event == 0 && std::any_of(list->rows.begin(), list->rows.end(), is_free)) {
      page_.write_aside("A recursive call shows no cost, because the outer call holds it.");
    }
  }

  const Profile& profile_;
  const Report& report_;
  const TextPage& page_;
};

}  // namespace

void write_text_report(const Profile& profile, const ReportRequest& request, const Report& report,
                       const TextPage& page) {
  write_summary(profile, report.event, page);
  const TextReport text(profile, report, page);
  if (report.neighbourhoods.empty()) text.write_main_list(request);
  for (const Neighbourhood& neighbourhood : report.neighbourhoods) {
    text.write_neighbourhood(neighbourhood);
  }
  if (report.neighbourhoods_left_out > 0) {
    page.write_line();
    page.write_left_out(counted(report.neighbourhoods_left_out, "more function that matches",
                                "more functions that match"));
  }
}

}  // namespace callscope
