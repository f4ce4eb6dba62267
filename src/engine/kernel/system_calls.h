// The program's system calls. All that need no handling pass through, unknown ones included, and
// no lock is held while one blocks.
#pragma once

#include <array>
#include <cstdint>

#include "engine/runtime/thread.h"

namespace callscope::engine {

extern "C" long callscope_program_call(std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                                       std::uint64_t, std::uint64_t, long number);

struct SystemCall {
  long number;
  std::array<std::uint64_t, 6> arguments;

  std::uint64_t& operator[](std::size_t index) { return arguments[index]; }
  std::uint64_t operator[](std::size_t index) const { return arguments[index]; }
};

inline constexpr long kRestart = CALLSCOPE_RESTART;

// Returns kRestart if the thread is wanted in the engine before the call, or before its restart.
long pass_to_kernel(const SystemCall& call);
// For calls that do not block.
long call_kernel(const SystemCall& call);

enum class CallOutcome : std::uint8_t { kReturned, kNotMade, kJumped };

// Makes the call that a settled thread's registers describe, and leaves the result in them.
CallOutcome make_system_call(Thread& thread);

}  // namespace callscope::engine
