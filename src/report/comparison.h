// What `callscope diff` answers, apart from how it is printed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/difference.h"

namespace callscope {

// How much an event's total, or a function's inclusive cost, may grow.
struct GrowthLimit {
  std::string text;   // As the user wrote it.
  std::string event;  // Empty for the one that is compared.
  long double amount = 0;
  bool is_percent = false;
  std::optional<std::string> function = {};
};

struct ComparisonRequest {
  std::string event;
  DifferenceSubject subject = DifferenceSubject::kFunction;
  Order order = Order::kSelf;
  std::uint64_t most_rows = RowLimits().most_rows;
  double least_percent = 0;  // Of the larger total.
  double drift_percent = 5;
  std::vector<GrowthLimit> limits;
};

struct NamedProfile {
  std::string name;  // For messages.
  Profile profile;
};

struct Comparison {
  struct Total {
    std::string event;
    Change change;
    bool is_noise = false;
  };
  struct Verdict {
    std::string limit;
    Total total;  // The change has one function, or none for the whole profile.
    bool is_exceeded = false;
  };

  std::vector<Total> totals;  // The compared event first, and then the others that both have.
  std::vector<Verdict> verdicts;
  Changes changes;  // Their functions are ids in either profile.

  [[nodiscard]] bool exceeds_a_limit() const;
};

// Matches the profiles' functions, and adds the derived events and estimated stacks that it needs.
// Throws Error if one lacks an event, or neither has a limit's function.
Comparison compare(NamedProfile& before, NamedProfile& after, const ComparisonRequest& request);

}  // namespace callscope
