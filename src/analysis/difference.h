// What changed between two profiles whose functions are matched.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/selection.h"

namespace callscope {

// One profile of a comparison, with the event that is compared.
struct ComparedSide {
  const Profile& profile;
  EventId event;
};

struct Figures {
  std::uint64_t cost = 0;
  std::optional<std::uint64_t> calls = {};

  bool operator==(const Figures&) const = default;
};

struct Change {
  // Nothing for a total, a function, a caller and its callee, or a stack from the outside in.
  std::vector<FunctionId> functions;
  Figures before;
  Figures after;

  [[nodiscard]] bool grew() const { return after.cost > before.cost; }
  [[nodiscard]] std::uint64_t size() const {
    return grew() ? after.cost - before.cost : before.cost - after.cost;
  }
};

// Such as "more calls" or "fewer calls, dearer per call". Empty if the calls were not counted.
std::string explain(const Change& change);

// How far two sampled costs can differ by chance. Exact costs have no noise.
class NoiseModel {
 public:
  // `drift_percent` allows for the machine's own speed, which no count of samples averages out.
  NoiseModel(ComparedSide before, ComparedSide after, double drift_percent);

  // The more `comparisons` there are, the further one of them will stray.
  [[nodiscard]] bool explains(const Change& change, std::size_t comparisons = 1) const;

 private:
  double cost_per_sample_before_;
  double cost_per_sample_after_;
  double drift_;
};

enum class DifferenceSubject { kFunction, kCall, kStack };

struct Changes {
  std::vector<Change> rows;  // The largest first.
  std::uint64_t rows_left_out = 0;
  std::uint64_t rows_within_noise = 0;
};

// `order` says which cost of a function or a stack is compared. For stacks, every thread must have
// them.
Changes find_changes(ComparedSide before, ComparedSide after, DifferenceSubject subject,
                     Order order, const NoiseModel& noise, RowLimits limits);

}  // namespace callscope
