#pragma once

#include <cstdint>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

struct CodeCall {
  FunctionId callee = 0;
  std::uint64_t count = 0;
  std::uint64_t cost = 0;
};

struct CodeJump {
  Location target;
  std::uint64_t taken = 0;
  std::uint64_t not_taken = 0;
  bool is_conditional = false;
};

// One instruction, or one line if the profile has no addresses, summed over all threads.
struct CodePlace {
  Location location;
  std::vector<std::uint64_t> costs;  // By event.
  std::vector<CodeCall> calls;
  std::vector<CodeJump> jumps;
};

// For each of `functions`, its places in the order of their addresses. Calls have costs of `event`.
std::vector<std::vector<CodePlace>> collect_code(const Profile& profile, EventId event,
                                                 const std::vector<FunctionId>& functions);

}  // namespace callscope
