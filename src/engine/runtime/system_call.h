// System calls without libc. Most of the engine runs with the program's thread pointer in `fs`,
// where setting errno would write into the program's memory.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>

#include <cstdint>
#include <ctime>
#include <type_traits>

namespace callscope::engine {

using Address = std::uint64_t;  // In the program's address space, which is also the engine's.

template <typename T>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);
}

template <typename T>
std::uint64_t as_word(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return reinterpret_cast<std::uint64_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

extern "C" long callscope_system_call(std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                                      std::uint64_t, std::uint64_t, long number);

// Returns minus the error number on failure.
template <typename A = int, typename B = int, typename C = int, typename D = int, typename E = int,
          typename F = int>
long system_call(long number, A a = 0, B b = 0, C c = 0, D d = 0, E e = 0, F f = 0) {
  return callscope_system_call(as_word(a), as_word(b), as_word(c), as_word(d), as_word(e),
                               as_word(f), number);
}

constexpr bool failed(long result) { return result < 0 && result > -4096; }

// These two work between processes.
inline long futex_wait(const void* word, std::uint32_t expected, const timespec* limit = nullptr) {
  return system_call(SYS_futex, word, FUTEX_WAIT, expected, limit);
}
inline void futex_wake_all(const void* word) {
  system_call(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

inline std::uint64_t monotonic_nanoseconds() {
  timespec now{};
  system_call(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

}  // namespace callscope::engine
