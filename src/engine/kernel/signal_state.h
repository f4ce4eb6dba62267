// The program's view of signals, in the kernel's own formats.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <optional>

#include "engine/runtime/system_call.h"

namespace callscope::engine {

using SignalSet = std::uint64_t;
constexpr SignalSet signal_bit(int number) { return SignalSet{1} << (number - 1); }

inline constexpr int kLastSignal = 64;
inline constexpr Address kDefaultAction = 0;
inline constexpr Address kIgnore = 1;

struct SignalAction {
  Address handler;
  std::uint64_t flags;
  Address restorer;
  SignalSet mask;
};
using SignalActions = std::array<SignalAction, kLastSignal + 1>;

struct AlternateStack {
  Address base;
  std::int32_t flags;
  std::uint64_t size;

  [[nodiscard]] bool holds(Address stack_pointer) const {
    return stack_pointer > base && stack_pointer - base <= size;
  }
};

// How the kernel describes the floating-point part of a signal frame.
struct ExtendedStateLayout {
  std::uint32_t magic;
  std::uint32_t frame_bytes;
  std::uint64_t components;
  std::uint32_t state_bytes;
};

struct CaughtSignal {
  siginfo_t info;
  bool is_fault;  // Raised by an instruction, so that it cannot be blocked or ignored.
  std::uint64_t error_code;
  std::uint64_t trap_number;
  Address fault_address;
};

struct SignalState {
  // Caught and not yet delivered. The kernel holds back all but faults meanwhile.
  std::array<CaughtSignal, 8> caught;
  int caught_count;
  bool is_holding;
  bool blocks_faults;      // The program's mask may have SIGSEGV.
  SignalSet program_mask;  // What the real mask stands in for while `is_holding`.
  // The mask of the sigsuspend, ppoll or the like that a signal interrupted.
  std::optional<SignalSet> waiting_mask;
  const std::uint8_t* fault_pc;
  AlternateStack alternate_stack;
};

}  // namespace callscope::engine
