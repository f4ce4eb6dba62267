// Sorted arrays of address ranges, the index behind every lookup of the symbolizer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace callscope {

inline constexpr std::uint64_t kEndOfAddresses = std::numeric_limits<std::uint64_t>::max();

struct AddressRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

// A stable sort by the member `start`. It is a radix sort because the profiled program waits for
// it, and symbol tables come in hash order, where comparisons mispredict.
template <typename Item>
void sort_by_start(std::vector<Item>& items) {
  const auto by_start = [](const Item& a, const Item& b) { return a.start < b.start; };
  if (std::is_sorted(items.begin(), items.end(), by_start)) return;

  constexpr unsigned kDigitBits = 9;
  constexpr std::uint64_t kDigitMask = (1U << kDigitBits) - 1;
  std::uint64_t varying_bits = 0;
  for (const Item& item : items) varying_bits |= item.start ^ items.front().start;
  std::vector<Item> sorted(items.size());
  for (unsigned shift = 0; shift < 64; shift += kDigitBits) {
    if ((varying_bits >> shift & kDigitMask) == 0) continue;
    std::array<std::uint32_t, kDigitMask + 1> places{};
    for (const Item& item : items) ++places[item.start >> shift & kDigitMask];
    std::uint32_t next_place = 0;
    for (std::uint32_t& place : places) next_place += std::exchange(place, next_place);
    for (const Item& item : items) sorted[places[item.start >> shift & kDigitMask]++] = item;
    items.swap(sorted);
  }
}

// Sorts ranges and cuts them so that none overlap. Of those that hold an address, it goes to the
// one with the highest `rank`, then the latest start, then the last place in `ranges`. So an outer
// range resumes after an inner one: [0, 9) and [3, 5) become [0, 3), [3, 5) and [5, 9).
template <typename Range, typename Rank>
std::vector<Range> cut_overlaps(std::vector<Range> ranges, Rank rank) {
  sort_by_start(ranges);
  std::vector<Range> pieces;
  pieces.reserve(ranges.size());
  std::vector<const Range*> open;
  std::uint64_t done = 0;
  const auto emit_up_to = [&](std::uint64_t limit) {
    while (!open.empty() && done < limit) {
      Range piece = *open.back();
      if (piece.end <= limit) open.pop_back();
      piece.start = done;
      piece.end = std::min(piece.end, limit);
      if (piece.start >= piece.end) continue;
      pieces.push_back(piece);
      done = piece.end;
    }
    done = limit;
  };
  for (const Range& range : ranges) {
    emit_up_to(range.start);
    auto place = open.end();
    while (place != open.begin() && rank(range) < rank(**(place - 1))) --place;
    open.insert(place, &range);
  }
  emit_up_to(kEndOfAddresses);
  return pieces;
}

template <typename Range>
std::vector<Range> cut_overlaps(std::vector<Range> ranges) {
  return cut_overlaps(std::move(ranges), [](const Range&) { return 0; });
}

// How many of the sorted `items` start at or before `address`.
template <typename Items>
std::size_t count_started(const Items& items, std::uint64_t address) {
  const auto started = [address](const auto& item) { return item.start <= address; };
  return std::partition_point(items.begin(), items.end(), started) - items.begin();
}

// The one of the sorted, disjoint `ranges` that holds `address`, or null. Lowers `answer_end` to
// where that answer stops being true.
template <typename Range>
const Range* find_range(const std::vector<Range>& ranges, std::uint64_t address,
                        std::uint64_t& answer_end) {
  const std::size_t next = count_started(ranges, address);
  if (next > 0 && address < ranges[next - 1].end) {
    answer_end = std::min(answer_end, ranges[next - 1].end);
    return &ranges[next - 1];
  }
  if (next < ranges.size()) answer_end = std::min(answer_end, ranges[next].start);
  return nullptr;
}

template <typename Range>
const Range* find_range(const std::vector<Range>& ranges, std::uint64_t address) {
  std::uint64_t unused_end = 0;
  return find_range(ranges, address, unused_end);
}

}  // namespace callscope
