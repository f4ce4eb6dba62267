#include "report/annotation.h"

#include <algorithm>

#include "analysis/derived_events.h"
#include "analysis/flat_costs.h"
#include "analysis/selection.h"
#include "analysis/totals.h"
#include "report/function_lookup.h"
#include "report/listings.h"

namespace callscope {
namespace {

std::vector<CostRow> functions_to_annotate(const Profile& profile, EventId event,
                                           const AnnotationRequest& request) {
  std::vector<CostRow> rows =
      select_costliest(costs_by_function(profile, event), Order::kSelf, {}).rows;
  if (request.function) return find_functions(profile, rows, *request.function);
  std::erase_if(rows, [](const CostRow& row) { return row.self == 0; });
  return rows;
}

}  // namespace

// Callgrind knows of no call to a thread's first function.
std::uint64_t times_entered(const CostRow& function) {
  return std::max<std::uint64_t>(function.calls.value_or(0), 1);
}

void limit_to_function(AnnotatedFunction& function) {
  const std::uint64_t most = cost_in(function.function, Order::kInclusive);
  for (Loop& loop : function.loops) loop.inclusive = std::min(loop.inclusive, most);
  for (Listing& listing : function.listings) {
    for (ListingRow& row : listing.rows) {
      for (InlinedCost& inlined : row.inlined) inlined.cost = std::min(inlined.cost, most);
    }
  }
}

Annotation annotate(Profile& profile, const AnnotationRequest& request) {
  Annotation annotation;
  annotation.is_assembly = request.assembly.has_value();
  const EventId event = annotation.events.emplace_back(resolve_event(profile, request.event));
  for (const std::string& name : request.extra_events) {
    annotation.events.push_back(resolve_event(profile, name));
  }
  if (request.assembly && !has_addresses(profile)) {
    throw Error("it has no addresses. Record it with 'callscope count', or with --dump-instr=yes.");
  }
  std::vector<CostRow> rows = functions_to_annotate(profile, event, request);
  annotation.functions_left_out = rows.size() - std::min(rows.size(), request.most_functions);
  rows.resize(rows.size() - annotation.functions_left_out);

  RecordedFiles files(profile, request.moves, request.recorded_by);
  const std::vector<std::vector<CodePlace>> code = collect_code(profile, event, function_ids(rows));
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const CostRow& row = rows[index];
    AnnotatedFunction& function = annotation.functions.emplace_back(AnnotatedFunction{row});
    const ListingChoice choice{
        event, request.context, least_cost_for(request.least_percent, *row.self),
        least_cost_for(request.least_percent, cost_in(row, Order::kInclusive))};
    const RecordedFiles::Binary& binary = files.binary(row.object);
    function.binary_has_changed = binary.has_changed;
    if (!binary.problem.empty() && (binary.has_changed || request.assembly)) {
      function.problems.push_back(binary.problem);
    }
    function.loops = find_loops(profile, code[index], event, times_entered(row));
    std::erase_if(function.loops,
                  [&](const Loop& loop) { return !choice.matters(loop.self, loop.inclusive); });
    if (request.assembly) {
      function.listings.push_back(
          list_instructions(row.object, code[index], choice, *request.assembly, files));
    } else {
      function.listings = list_sources(profile, row.function, code[index], choice, files);
    }
    limit_to_function(function);
  }
  return annotation;
}

}  // namespace callscope
