#include "report/comparison.h"

#include <algorithm>

#include "analysis/derived_events.h"
#include "analysis/estimated_stacks.h"
#include "analysis/flat_costs.h"
#include "analysis/function_matching.h"
#include "analysis/totals.h"
#include "report/function_lookup.h"
#include "support/error.h"

namespace callscope {
namespace {

class Comparer {
 public:
  Comparer(NamedProfile& before, NamedProfile& after, const ComparisonRequest& request)
      : before_(before), after_(after), request_(request) {}

  Comparison run() {
    match_functions(before_.profile, after_.profile);
    const std::string event = request_.event.empty() ? first_common_event() : request_.event;
    Comparison comparison;
    comparison.totals.push_back(total_of(event));
    for (const GrowthLimit& limit : request_.limits) {
      judge(limit, limit.event.empty() ? event : limit.event, comparison.verdicts);
    }
    for (const Event& other : after_.profile.events) {
      if (other.name == event || !event_named(before_.profile, other.name)) continue;
      comparison.totals.push_back(total_of(other.name));
    }
    require_rows(before_);
    require_rows(after_);
    const Change& whole = comparison.totals.front().change;
    const std::uint64_t larger = std::max(whole.before.cost, whole.after.cost);
    comparison.changes = find_changes(
        side(before_, event), side(after_, event), request_.subject, request_.order,
        noise_of(event), {request_.most_rows, least_cost_for(request_.least_percent, larger)});
    return comparison;
  }

 private:
  static ComparedSide side(NamedProfile& named, const std::string& event) {
    return {named.profile,
            blaming(named.name, [&] { return resolve_event(named.profile, event); })};
  }

  [[nodiscard]] std::string first_common_event() const {
    std::string first;
    for (const Event& event : after_.profile.events) {
      const std::optional<EventId> old = event_named(before_.profile, event.name);
      if (!old) continue;
      // Samples that were taken at different rates cannot be compared by their number.
      const std::uint64_t old_period = before_.profile.events[*old].period;
      const bool rate_differs = old_period != 0 && event.period != 0 && old_period != event.period;
      if (first == "samples" && rate_differs) return event.name;
      if (first.empty()) first = event.name;
    }
    if (!first.empty()) return first;
    throw Error("{} counts {}, and {} counts {}. Compare profiles that share an event.",
                before_.name, before_.profile.events[0].name, after_.name,
                after_.profile.events[0].name);
  }

  void require_rows(NamedProfile& named) const {
    if (request_.subject == DifferenceSubject::kFunction && request_.order == Order::kSelf) return;
    blaming(named.name, [&] { require_calls(named.profile); });
    if (request_.subject == DifferenceSubject::kStack) estimate_missing_stacks(named.profile);
  }

  NoiseModel noise_of(const std::string& event) {
    return {side(before_, event), side(after_, event), request_.drift_percent};
  }

  Comparison::Total total_of(const std::string& event) {
    const Change change{{},
                        {total_cost(before_.profile, side(before_, event).event)},
                        {total_cost(after_.profile, side(after_, event).event)}};
    return {event, change, change.size() != 0 && noise_of(event).explains(change)};
  }

  std::vector<Change> changes_of(const std::string& query, const std::string& event) {
    const std::vector<CostRow> old_rows =
        costs_by_function(before_.profile, side(before_, event).event);
    const std::vector<CostRow> new_rows =
        costs_by_function(after_.profile, side(after_, event).event);
    std::vector<Change> changes;
    for (const CostRow& row : find_functions(after_.profile, new_rows, query)) {
      changes.push_back({{row.function},
                         {cost_in(old_rows[row.function], Order::kInclusive)},
                         {cost_in(row, Order::kInclusive)}});
    }
    return changes;
  }

  void judge(const GrowthLimit& limit, const std::string& event,
             std::vector<Comparison::Verdict>& verdicts) {
    const std::vector<Change> changes =
        limit.function ? changes_of(*limit.function, event) : std::vector{total_of(event).change};
    const NoiseModel noise = noise_of(event);
    for (const Change& change : changes) {
      const bool is_noise = change.size() != 0 && noise.explains(change, changes.size());
      const long double size = change.size();
      const bool is_large =
          limit.is_percent ? size * 100 > limit.amount * change.before.cost : size > limit.amount;
      verdicts.push_back(
          {limit.text, {event, change, is_noise}, change.grew() && is_large && !is_noise});
    }
  }

  NamedProfile& before_;
  NamedProfile& after_;
  const ComparisonRequest& request_;
};

}  // namespace

bool Comparison::exceeds_a_limit() const {
  return std::ranges::any_of(verdicts, &Verdict::is_exceeded);
}

Comparison compare(NamedProfile& before, NamedProfile& after, const ComparisonRequest& request) {
  return Comparer(before, after, request).run();
}

}  // namespace callscope
