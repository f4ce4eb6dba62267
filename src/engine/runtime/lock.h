#pragma once

#include <atomic>
#include <cstdint>

#include "engine/runtime/system_call.h"

namespace callscope::engine {

// A mutex that needs no libc. The program's threads are unknown to the engine's libc, which
// therefore takes the process for single-threaded and skips its atomic instructions.
class Lock {
 public:
  void lock() {
    for (int spin = 0; spin < kSpins; ++spin) {
      std::uint32_t expected = kFree;
      if (state_.load(std::memory_order_relaxed) == kFree &&
          state_.compare_exchange_weak(expected, kHeld, std::memory_order_acquire)) {
        return;
      }
      __builtin_ia32_pause();
    }
    while (state_.exchange(kContended, std::memory_order_acquire) != kFree) {
      system_call(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, kContended);
    }
  }

  void unlock() {
    if (state_.exchange(kFree, std::memory_order_release) == kContended) {
      system_call(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
    }
  }

 private:
  static constexpr std::uint32_t kFree = 0;
  static constexpr std::uint32_t kHeld = 1;
  static constexpr std::uint32_t kContended = 2;
  static constexpr int kSpins = 200;
  std::atomic<std::uint32_t> state_ = kFree;
};

}  // namespace callscope::engine
