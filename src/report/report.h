// What `callscope report` answers, apart from how it is printed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/rank_spreads.h"
#include "analysis/selection.h"
#include "report/extra_columns.h"

namespace callscope {

enum class Subject { kFunction, kLine, kFile, kObject, kThread, kProcess };

enum class Shape { kList, kCycles, kTopDown, kBottomUp };

struct ReportRequest {
  std::string event;  // As resolve_event_or_rate() takes them.
  std::vector<std::string> extra_events;
  Subject subject = Subject::kFunction;
  Order order = Order::kSelf;
  Shape shape = Shape::kList;
  bool by_imbalance = false;  // For a list of functions.
  // In a tree, these name where it starts. With kLine, each call site has its own row.
  std::optional<std::string> callers_of;
  std::optional<std::string> callees_of;
  std::uint64_t most_rows = RowLimits().most_rows;       // In each list.
  std::uint64_t most_functions = RowLimits().most_rows;  // Whose callers or callees are listed.
  double least_percent = 0;

  [[nodiscard]] bool is_tree() const {
    return shape == Shape::kTopDown || shape == Shape::kBottomUp;
  }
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
  std::vector<ExtraColumn> extra_columns;
  std::vector<Neighbourhood> neighbourhoods;
  std::uint64_t neighbourhoods_left_out = 0;
  // If there are several ranks: for a list of functions, or those that neighbourhoods are around.
  std::optional<RankSpreads> spreads;
};

// Adds to the profile the derived events and estimated stacks that it needs. Throws Error if the
// profile lacks the event, the function or the calls that are asked for.
Report build_report(Profile& profile, const ReportRequest& request);

}  // namespace callscope
