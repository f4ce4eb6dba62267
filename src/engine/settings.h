// What the user chose. Every engine of a session reads it from the shared memory.
#pragma once

#include <array>
#include <cstdint>

namespace callscope::shared {

// Leaves room below kMaxNodes for the nodes that stand in for merged stacks.
inline constexpr std::uint32_t kDefaultContextLimit = 30'000'000;
inline constexpr std::uint32_t kContextLimitWithEvents = 10'000'000;

// The x86-64 psABI level to which cpuid is cut down.
enum class CpuLevel : std::uint8_t { kNative, kV1, kV2, kV3, kV4 };

// Whose conventions hold, where the tools differ.
enum class Persona : std::uint8_t { kCallscope, kCallgrind, kCachegrind };

// All that simulation and timing count. A first-level miss is followed by its last-level one.
enum Event : std::uint8_t {
  kFetchMiss,
  kFetchLastMiss,
  kReadMiss,
  kReadLastMiss,
  kWriteMiss,
  kWriteLastMiss,
  kIndirectBranch,
  kIndirectMiss,
  kRead,
  kWrite,
  kConditionalBranch,
  kConditionalMiss,
  kInstruction,
  kSystemCall,
  kSystemTime,
  kSystemCpuTime,
  kEventCount,
};

// What happens at the outermost activation of a function.
enum Trigger : std::uint8_t { kToggle = 1, kDumpBefore = 2, kDumpAfter = 4, kZeroBefore = 8 };

// The size of a line and the number of sets are powers of two.
struct CacheGeometry {
  std::uint64_t bytes;
  std::uint32_t ways;
  std::uint32_t line_bytes;

  [[nodiscard]] std::uint64_t lines() const { return bytes / line_bytes; }
  [[nodiscard]] std::uint64_t sets() const { return lines() / ways; }
};

// Glob patterns, separated by commas.
using PatternList = std::array<char, 4096>;

struct Settings {
  std::uint32_t context_limit = kDefaultContextLimit;
  CpuLevel cpu_level = CpuLevel::kNative;
  Persona persona = Persona::kCallscope;
  bool is_repeatable = false;

  bool simulates_caches = false;
  bool simulates_branches = false;
  CacheGeometry instruction_cache{32768, 8, 64};
  CacheGeometry data_cache{32768, 8, 64};
  CacheGeometry last_cache{8388608, 16, 64};
  std::uint32_t system_time_unit = 0;  // In nanoseconds. Zero leaves system calls untimed.

  bool collects_at_start = true;
  bool has_triggers = false;
  bool toggles_nest = false;  // A toggle inside another keeps collection on, and does not flip it.
  // Callgrind's names such as "f'2" and "f'caller".
  std::uint16_t recursion_levels = 1;
  std::uint16_t named_callers = 0;

  bool separates_threads = false;  // A dump or a zero that a thread causes is its own alone.
  bool follows_exec = true;
  PatternList unfollowed_programs{};
  PatternList unfollowed_arguments{};

  [[nodiscard]] bool simulates() const { return simulates_caches || simulates_branches; }
  [[nodiscard]] bool has_events() const { return simulates() || system_time_unit != 0; }
  [[nodiscard]] bool separates_names() const { return recursion_levels > 1 || named_callers > 0; }
  // Callgrind's default, which translated code handles without the engine.
  [[nodiscard]] bool has_twins() const { return recursion_levels == 2 && named_callers == 0; }
};

}  // namespace callscope::shared
