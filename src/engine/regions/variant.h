#pragma once

#include <cstdint>

#include "engine/runtime/session.h"

namespace callscope::engine {

// One of the ways in which the same code may be translated. Links and returns stay within a
// variant, so a thread changes it only in the engine, where its counts are settled.
struct Variant {
  std::uint32_t is_uncounted : 1;   // Outside a region, calls only keep the shadow stack.
  std::uint32_t is_paused : 1;      // Uncounted, with the simulators and triggers off as well.
  std::uint32_t is_in_trigger : 1;  // Uncounted, below a function with a trigger.
  std::uint32_t name_suffix : 29;   // An edge of the kind kNameSuffix, or zero.

  bool operator==(const Variant&) const = default;

  [[nodiscard]] bool counts() const { return is_uncounted == 0; }
  // Caches stay warm outside a region.
  [[nodiscard]] bool simulates() const { return is_paused == 0 && settings().simulates(); }
};

}  // namespace callscope::engine
