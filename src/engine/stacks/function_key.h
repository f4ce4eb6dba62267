#pragma once

#include <cstdint>

namespace callscope::engine {

// Tells functions apart within an address space. Zero is none.
using FunctionKey = std::uint32_t;

// The engine knows no bounds in generated code. All of it has this key, and each address in it
// that is called has one above.
inline constexpr FunctionKey kGeneratedCode = 1U << 26;
inline constexpr FunctionKey kFunctionKeyLimit = 1U << 27;

constexpr bool same_function(FunctionKey first, FunctionKey second) {
  return first == second || (first >= kGeneratedCode && second >= kGeneratedCode);
}

}  // namespace callscope::engine
