#pragma once

#include <cstdint>
#include <optional>

#include "profile/profile.h"

namespace callscope {

// An index into Profile::events.
using EventId = std::size_t;

// One line of an answer: what it is about, and its figures for one event.
// Whatever does not apply to a view is kNoId or empty, in all of its rows.
struct CostRow {
  FunctionId function = kNoId;
  ObjectId object = kNoId;
  StringId file = kNoId;
  std::uint32_t line = kNoId;
  ProcessId process = kNoId;
  std::uint32_t thread = kNoId;  // An index into Profile::threads.
  std::uint32_t depth = kNoId;   // In a tree, from 0.
  std::uint32_t cycle = kNoId;   // From 1.
  std::uint32_t index = kNoId;   // In the list that it was selected from.
  std::optional<std::uint64_t> self = {};
  std::optional<std::uint64_t> inclusive = {};
  std::optional<std::uint64_t> calls = {};
};

}  // namespace callscope
