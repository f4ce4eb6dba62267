#pragma once

#include <cstdint>
#include <ctime>

namespace callscope::sample {

// All times are nanoseconds.
inline constexpr std::uint64_t kMicrosecond = 1000;
inline constexpr std::uint64_t kMillisecond = 1000 * kMicrosecond;
inline constexpr std::uint64_t kSecond = 1000 * kMillisecond;

inline std::uint64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// The clock of samples and of jitdump.
inline std::uint64_t monotonic_now() { return read_clock(CLOCK_MONOTONIC); }

}  // namespace callscope::sample
