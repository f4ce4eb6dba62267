// The engine's own address space. Nothing here needs libc.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/runtime/failure.h"
#include "engine/runtime/system_call.h"

namespace callscope::engine {

inline constexpr std::size_t kPageBytes = 4096;
inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

constexpr std::uint64_t round_down(std::uint64_t value, std::uint64_t unit) {
  return value & ~(unit - 1);
}
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return round_down(value + unit - 1, unit);
}

// Zeroed memory that costs nothing until it is touched, aligned for huge pages. The near kind goes
// where the program's libraries will follow, so that translated code can reach their data.
std::byte* reserve_near(std::size_t bytes);
std::byte* reserve_far(std::size_t bytes);
void release(void* memory, std::size_t bytes);
// Only past the first `small_bytes`. A huge page costs a short run more than it saves, above all in
// a virtual machine whose host has taken it back.
void prefer_huge_pages(void* memory, std::size_t bytes,
                       std::size_t small_bytes = 4 * kHugePageBytes);
// How much of the address-space limit the engine uses up.
std::size_t reserved_bytes();

extern "C" std::size_t callscope_load_word(void* to, Address from);

// Copies from or to the program's memory. False if that faults.
[[nodiscard]] bool copy_checked(void* to, const void* from, std::size_t bytes);

template <typename T>
[[nodiscard]] bool read_program(Address address, T& value) {
  if constexpr (sizeof value == sizeof(Address)) return callscope_load_word(&value, address) == 0;
  return copy_checked(&value, pointer_to<T>(address), sizeof value);
}
template <typename T>
[[nodiscard]] bool write_program(Address address, const T& value) {
  return copy_checked(pointer_to<T>(address), &value, sizeof value);
}

// A growing array that never moves, so that other threads may read it without a lock.
template <typename T>
class StableArray {
 public:
  StableArray(std::size_t capacity, const char* contents)
      : items_(reinterpret_cast<T*>(reserve_far(capacity * sizeof(T)))),
        capacity_(capacity),
        contents_(contents) {
    prefer_huge_pages(items_, capacity * sizeof(T));
  }

  std::uint32_t add(const T& item) {
    if (size_ == capacity_) fail("the program needs too many ", contents_);
    items_[size_] = item;
    return size_++;
  }

  T& operator[](std::uint32_t index) const { return items_[index]; }
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] T* begin() const { return items_; }
  [[nodiscard]] T* end() const { return items_ + size_; }

 private:
  T* items_;
  std::size_t capacity_;
  const char* contents_;
  std::uint32_t size_ = 0;
};

}  // namespace callscope::engine
