// Figures beside a list's own: other events, rates, and what timing adds to exact counts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/derived_events.h"
#include "analysis/sampling.h"
#include "analysis/selection.h"

namespace callscope {

// With fewer, the standard error of a figure passes a fifth of it.
inline constexpr double kEnoughSamples = 25;

struct ExtraColumn {
  enum class Kind { kCount, kRate, kNanoseconds, kRatio };

  std::string heading;
  std::string key;  // In JSON.
  Kind kind = Kind::kCount;
  std::vector<std::optional<long double>> values = {};  // By row. Any count fits exactly.
  // If the column rests on samples: which rows have too few, and the JSON key that says so.
  std::vector<bool> has_few_samples = {};
  std::string few_samples_key = {};
};

// The same list as the one that `rows` were selected from, for any event.
using ListOfEvent = std::function<std::vector<CostRow>(EventId)>;

// The columns have self or inclusive costs, as `order` says.
ExtraColumn event_column(const std::string& name, EventChoice choice,
                         const std::vector<CostRow>& rows, Order order, const ListOfEvent& list_of);
std::vector<ExtraColumn> timing_columns(const Profile& profile, TimingEvents events,
                                        const std::vector<CostRow>& rows, Order order,
                                        const ListOfEvent& list_of);

}  // namespace callscope
