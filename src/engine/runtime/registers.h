#pragma once

#include <cstdint>

namespace callscope::engine {

// In the processor's numbering.
enum Register : std::uint8_t {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
  kNoRegister,
};

// Counting needs three registers, and compilers hand out these three last. While one is "parked",
// the program's value waits in the thread's state and the register serves the engine. It stays so
// until the program next uses it, so most calls and returns save and restore nothing.
inline constexpr Register kScratch = kR9;
inline constexpr Register kShadowTop = kR10;  // The innermost frame of the shadow stack.
inline constexpr Register kRunning = kR11;    // Instructions not yet charged to a context.
// Code that simulates keeps those two in the thread's state, except within a call or a return.
inline constexpr Register kSecondScratch = kShadowTop;
inline constexpr Register kClock = kRunning;  // Orders the uses of cache lines.

using RegisterSet = std::uint16_t;
constexpr RegisterSet only(Register name) { return static_cast<RegisterSet>(1U << name); }
inline constexpr RegisterSet kAllParked = only(kScratch) | only(kShadowTop) | only(kRunning);

}  // namespace callscope::engine
