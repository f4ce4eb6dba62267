#include "report/extra_columns.h"

namespace callscope {
namespace {

std::optional<long double> quotient(long double dividend, long double divisor) {
  return divisor == 0 ? std::nullopt : std::optional(dividend / divisor);
}

}  // namespace

ExtraColumn event_column(const std::string& name, EventChoice choice,
                         const std::vector<CostRow>& rows, Order order,
                         const ListOfEvent& list_of) {
  const std::vector<CostRow> parts = list_of(choice.event);
  const std::vector<CostRow> wholes = choice.per ? list_of(*choice.per) : std::vector<CostRow>();
  ExtraColumn column{name, name, choice.per ? ExtraColumn::Kind::kRate : ExtraColumn::Kind::kCount};
  for (const CostRow& row : rows) {
    column.values.push_back(quotient(cost_in(parts[row.index], order),
                                     choice.per ? cost_in(wholes[row.index], order) : 1));
  }
  return column;
}

std::vector<ExtraColumn> timing_columns(const Profile& profile, TimingEvents events,
                                        const std::vector<CostRow>& rows, Order order,
                                        const ListOfEvent& list_of) {
  using Kind = ExtraColumn::Kind;
  const std::vector<CostRow> instructions = list_of(events.instructions);
  const std::vector<CostRow> times = list_of(events.time);
  const long double nanoseconds = *nanoseconds_per_unit(profile.events[events.time]);
  const long double enough = kEnoughSamples * cost_per_sample(profile, events.time);
  ExtraColumn time{"Time", "nanoseconds", Kind::kNanoseconds};
  ExtraColumn speed{"Ir/ns", "instructions_per_nanosecond", Kind::kRatio};
  ExtraColumn per_call{"Time/call", "nanoseconds_per_call", Kind::kNanoseconds};
  speed.few_samples_key = "few_samples";
  per_call.few_samples_key = "few_inclusive_samples";
  for (const CostRow& row : rows) {
    const std::uint64_t cost = cost_in(times[row.index], order);
    const std::uint64_t inclusive = cost_in(times[row.index], Order::kInclusive);
    time.values.emplace_back(cost * nanoseconds);
    time.has_few_samples.push_back(cost < enough);
    speed.values.push_back(quotient(cost_in(instructions[row.index], order), cost * nanoseconds));
    speed.has_few_samples.push_back(cost < enough);
    per_call.values.push_back(
        inclusive == 0 ? std::nullopt : quotient(inclusive * nanoseconds, row.calls.value_or(0)));
    per_call.has_few_samples.push_back(inclusive < enough);
  }
  if (rows.empty() || !rows.front().calls) return {time, speed};
  return {time, per_call, speed};
}

}  // namespace callscope
