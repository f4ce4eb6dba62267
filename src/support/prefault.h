#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <future>
#include <vector>

namespace callscope {

// Has another thread fault in memory that is about to be filled, which takes as long as filling it.
// It changes no byte, so the memory may be used meanwhile.
class Prefaulter {
 public:
  template <typename T>
  void start_on_capacity(const std::vector<T>& items) {
    constexpr std::size_t kWorthAThread = std::size_t{2} << 20U;
    constexpr std::uintptr_t kPage = 4096;
    const std::size_t bytes = items.capacity() * sizeof(T);
    if (bytes < kWorthAThread) return;
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(items.data()) & ~(kPage - 1);
    // Kernels before 5.14 refuse it, at no harm.
    work_.push_back(
        std::async([=] { madvise(reinterpret_cast<void*>(start), bytes, MADV_POPULATE_WRITE); }));
  }

 private:
  std::vector<std::future<void>> work_;
};

}  // namespace callscope
