#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace callscope {

// Makes room for `count` elements, in pages that are quicker to fault in and to search. Room that
// stays unused costs nothing.
template <typename T>
void reserve_in_huge_pages(std::vector<T>& items, std::size_t count) {
  constexpr std::uintptr_t kHugePage = std::uintptr_t{2} << 20;
  // A few cost more than they save, above all where a virtual machine's host has taken them back.
  constexpr std::uintptr_t kSmallest = 4 * kHugePage;
  if (count <= items.capacity()) return;
  items.reserve(count);
  const auto start = reinterpret_cast<std::uintptr_t>(items.data());
  const std::uintptr_t first = (start + kHugePage - 1) & ~(kHugePage - 1);
  const std::uintptr_t end = (start + count * sizeof(T)) & ~(kHugePage - 1);
  if (first + kSmallest <= end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

}  // namespace callscope
