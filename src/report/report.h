// What `callscope report` answers, apart from how it is printed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/selection.h"

namespace callscope {

enum class Subject { kFunction, kLine, kFile, kObject, kThread, kProcess };

struct ReportRequest {
  std::string event;  // Empty for the profile's first.
  Subject subject = Subject::kFunction;
  Order order = Order::kSelf;
  bool tree = false;
  // With `tree`, callees_of names its roots. With kLine, each call site has its own row.
  std::optional<std::string> callers_of;
  std::optional<std::string> callees_of;
  std::uint64_t most_rows = RowLimits().most_rows;       // In each list.
  std::uint64_t most_functions = RowLimits().most_rows;  // Whose callers or callees are listed.
  double least_percent = 0;
};

// One function that --callers or --callees named.
struct Neighbourhood {
  CostRow function;
  std::optional<Selection> callers;
  std::optional<Selection> callees;
};

struct Report {
  EventId event = 0;
  std::uint64_t total = 0;
  // Either one list or tree, or the neighbourhoods.
  Selection list;
  std::vector<Neighbourhood> neighbourhoods;
  std::uint64_t neighbourhoods_left_out = 0;
};

// Throws Error if the profile lacks the event, the function or the stacks that are asked for.
Report build_report(const Profile& profile, const ReportRequest& request);

}  // namespace callscope
