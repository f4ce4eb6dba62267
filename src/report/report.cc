#include "report/report.h"

#include <cmath>
#include <map>

#include "analysis/flat_costs.h"
#include "analysis/neighbours.h"
#include "analysis/totals.h"
#include "report/function_lookup.h"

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

std::vector<CostRow> functions_that_ran(const Profile& profile, EventId event) {
  return select_costliest(costs_by_function(profile, event), Order::kInclusive, {}).rows;
}

std::vector<FunctionId> ids_of(const std::vector<CostRow>& rows) {
  std::vector<FunctionId> ids;
  for (const CostRow& row : rows) ids.push_back(row.function);
  return ids;
}

void add_neighbourhoods(const Profile& profile, const ReportRequest& request, RowLimits limits,
                        Report& report) {
  const std::vector<CostRow> functions = functions_that_ran(profile, report.event);
  const CallSites sites =
      request.subject == Subject::kLine ? CallSites::kApart : CallSites::kSummed;
  std::map<FunctionId, std::size_t> place_of;
  const auto add = [&](const std::string& query, Direction direction, auto Neighbourhood::*list) {
    const std::vector<CostRow> found = find_functions(profile, functions, query);
    auto neighbours = find_neighbours(profile, report.event, ids_of(found), direction, sites);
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

}  // namespace

Report build_report(const Profile& profile, const ReportRequest& request) {
  Report report;
  report.event = find_event(profile, request.event);
  report.total = total_cost(profile, report.event);
  const long double least_cost = static_cast<long double>(report.total) * request.least_percent;
  const RowLimits limits{.most_rows = request.most_rows,
                         .least_cost = static_cast<std::uint64_t>(std::ceil(least_cost / 100))};
  if (request.tree) {
    std::vector<CostRow> roots;
    if (request.callees_of) {
      roots =
          find_functions(profile, functions_that_ran(profile, report.event), *request.callees_of);
    }
    report.list = select_tree(profile, report.event, ids_of(roots), limits);
  } else if (request.callers_of || request.callees_of) {
    add_neighbourhoods(profile, request, limits, report);
  } else {
    if (request.order == Order::kInclusive) require_stacks(profile);
    report.list =
        select_costliest(costs_by(request.subject, profile, report.event), request.order, limits);
  }
  return report;
}

}  // namespace callscope
