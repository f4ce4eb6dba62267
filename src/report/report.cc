#include "report/report.h"

#include <algorithm>
#include <map>

#include "analysis/bottom_up.h"
#include "analysis/call_graph.h"
#include "analysis/estimated_stacks.h"
#include "analysis/flat_costs.h"
#include "analysis/neighbours.h"
#include "analysis/totals.h"
#include "profile/ranks.h"
#include "report/function_lookup.h"
#include "report/rank_figures.h"
#include "support/error.h"

namespace callscope {
namespace {

std::vector<CostRow> costs_by(Subject subject, const Profile& profile, EventId event) {
  switch (subject) {
    case Subject::kLine:
      return costs_by_line(profile, event);
    case Subject::kFile:
      return costs_by_file(profile, event);
    case Subject::kObject:
      return costs_by_object(profile, event);
    case Subject::kThread:
      return costs_by_thread(profile, event);
    case Subject::kProcess:
      return costs_by_process(profile, event);
    case Subject::kFunction:
      break;
  }
  return costs_by_function(profile, event);
}

void add_neighbourhoods(const Profile& profile, const ReportRequest& request, RowLimits limits,
                        Report& report) {
  const std::vector<CostRow> functions = functions_that_ran(profile, report.event);
  const CallSites sites =
      request.subject == Subject::kLine ? CallSites::kApart : CallSites::kSummed;
  std::map<FunctionId, std::size_t> place_of;
  const auto add = [&](const std::string& query, Direction direction, auto Neighbourhood::*list) {
    const std::vector<CostRow> found = find_functions(profile, functions, query);
    auto neighbours = find_neighbours(profile, report.event, function_ids(found), direction, sites);
    for (std::size_t index = 0; index < found.size(); ++index) {
      const auto [place, is_new] = place_of.try_emplace(found[index].function, place_of.size());
      if (index >= request.most_functions && is_new) {
        place_of.erase(place);
        ++report.neighbourhoods_left_out;
        continue;
      }
      if (is_new) report.neighbourhoods.push_back({found[index], {}, {}});
      report.neighbourhoods[place->second].*list =
          select_costliest(std::move(neighbours[index]), Order::kInclusive, limits);
    }
  };
  if (request.callers_of) add(*request.callers_of, Direction::kCallers, &Neighbourhood::callers);
  if (request.callees_of == request.callers_of) report.neighbourhoods_left_out = 0;
  if (request.callees_of) add(*request.callees_of, Direction::kCallees, &Neighbourhood::callees);
}

Selection select_cycles(const Profile& profile, EventId event, RowLimits limits) {
  const CallGraph graph(profile);
  std::vector<CostRow> rows = costs_by_function(profile, event);
  for (std::uint32_t node = 0; node < graph.function.size(); ++node) {
    if (graph.is_recursive(node)) rows[graph.function[node]].cycle = graph.cycle[node];
  }
  for (CostRow& row : rows) {
    if (row.cycle == kNoId) row = {};
  }
  Selection selection = select_costliest(std::move(rows), Order::kInclusive, limits);
  std::map<std::uint32_t, std::uint32_t> numbers;
  for (CostRow& row : selection.rows) {
    row.cycle = numbers.try_emplace(row.cycle, numbers.size() + 1).first->second;
  }
  std::ranges::stable_sort(selection.rows, {}, &CostRow::cycle);
  return selection;
}

Selection select_stacks(const Profile& profile, const ReportRequest& request, EventId event,
                        RowLimits limits) {
  std::vector<FunctionId> starts;
  if (const auto& query = request.callers_of ? request.callers_of : request.callees_of) {
    starts = function_ids(find_functions(profile, functions_that_ran(profile, event), *query));
  }
  return request.shape == Shape::kTopDown ? select_tree(profile, event, starts, limits)
                                          : select_bottom_up(profile, event, starts, limits);
}

Selection select_list(const Profile& profile, const ReportRequest& request, const Report& report,
                      RowLimits limits) {
  if (request.shape == Shape::kCycles) return select_cycles(profile, report.event, limits);
  if (request.subject == Subject::kLine) {
    return select_costliest_lines(profile, report.event, limits);
  }
  std::vector<CostRow> rows = costs_by(request.subject, profile, report.event);
  if (!request.by_imbalance) return select_costliest(std::move(rows), request.order, limits);
  if (report.spreads) {
    return select_unbalanced(*report.spreads, std::move(rows), request.order, limits);
  }
  if (!profile.spreads.empty()) {
    throw Error("it does not compare ranks in {}, only in the events that they recorded.",
                profile.events[report.event].name);
  }
  throw Error("it compares no ranks. Sum the files of an MPI job with 'callscope merge' first.");
}

void add_extra_columns(Profile& profile, const ReportRequest& request, bool is_rate,
                       Report& report) {
  const ListOfEvent list_of = [&](EventId event) {
    return costs_by(request.subject, profile, event);
  };
  std::vector<std::string> names = request.extra_events;
  if (is_rate) names.insert(names.begin(), request.event);
  for (const std::string& name : names) {
    report.extra_columns.push_back(event_column(name, resolve_event_or_rate(profile, name),
                                                report.list.rows, request.order, list_of));
  }
  const std::optional<TimingEvents> timing = find_timing_events(profile);
  if (!timing || !names.empty()) return;
  report.extra_columns = timing_columns(profile, *timing, report.list.rows, request.order, list_of);
}

}  // namespace

Report build_report(Profile& profile, const ReportRequest& request) {
  const EventChoice choice = resolve_event_or_rate(profile, request.event);
  const bool lists_calls = request.callers_of || request.callees_of;
  if (choice.per && (request.is_tree() || lists_calls)) {
    throw Error("a rate goes with a list, not with a tree, --callers or --callees.");
  }
  const bool needs_calls = request.is_tree() || lists_calls || request.order == Order::kInclusive;
  if (needs_calls) require_calls(profile);
  if (request.is_tree() || (needs_calls && request.subject == Subject::kObject)) {
    estimate_missing_stacks(profile);
  }
  Report report;
  report.event = choice.event;
  report.total = total_cost(profile, report.event);
  const bool is_of_functions =
      !request.is_tree() && (lists_calls || request.subject == Subject::kFunction);
  if (is_of_functions && ranks_of(profile, report.event).size() > 1) {
    report.spreads.emplace(profile, report.event);
  }
  const RowLimits limits{request.most_rows, least_cost_for(request.least_percent, report.total)};
  if (request.is_tree()) {
    report.list = select_stacks(profile, request, report.event, limits);
  } else if (lists_calls) {
    add_neighbourhoods(profile, request, limits, report);
  } else {
    report.list = select_list(profile, request, report, limits);
    add_extra_columns(profile, request, choice.per.has_value(), report);
  }
  return report;
}

}  // namespace callscope
