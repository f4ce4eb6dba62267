// Set-associative caches with true LRU. A line keeps its way and notes when it was last used, so
// a hit writes one word. Each is a view of memory in which zeros are an empty cache.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "engine/runtime/system_call.h"
#include "engine/settings.h"

namespace callscope::engine {

// Finds the least `age(way)` with no branch on the ages, which the processor could not predict.
template <typename Age>
[[gnu::always_inline]] inline std::size_t oldest_way(std::size_t first, std::size_t count,
                                                     Age age_of) {
  constexpr int kWayBits = 10;
  std::uint64_t oldest = UINT64_MAX;
  const auto search = [&](std::size_t ways) {
#pragma GCC unroll 8
    for (std::size_t way = 0; way < ways; ++way) {
      oldest = std::min(oldest, age_of(first + way) << kWayBits | way);
    }
  };
  count == 8 ? search(8) : search(count);
  return first + oldest % (1U << kWayBits);
}

// A table of hints finds an address's way without a search.
class Cache {
 public:
  struct Way {
    Address start;
    std::uint64_t last_use;
  };

  Cache() = default;
  // Takes its tables from `memory`, and moves that past them.
  Cache(const shared::CacheGeometry& geometry, std::byte*& memory)
      : ways_(reinterpret_cast<Way*>(memory)),
        hints_(reinterpret_cast<std::uint32_t*>(ways_ + geometry.lines())),
        shift_(std::countr_zero(geometry.line_bytes)),
        ways_per_set_(geometry.ways),
        set_mask_(geometry.sets() - 1),
        hint_mask_(hints_of(geometry) - 1) {
    memory += bytes_for(geometry);
  }

  static std::size_t hints_of(const shared::CacheGeometry& geometry) {
    return std::max<std::size_t>(std::bit_ceil(2 * geometry.lines()), 65536);
  }
  static std::size_t bytes_for(const shared::CacheGeometry& geometry) {
    return geometry.lines() * sizeof(Way) + hints_of(geometry) * sizeof(std::uint32_t);
  }

  // An access over two lines uses both, and is at most one miss.
  [[nodiscard, gnu::always_inline]] bool misses(Address address, std::uint64_t bytes,
                                                std::uint64_t& now) const {
    const Address first = address >> shift_;
    const bool first_misses = line_misses(first, ++now);
    return ((address + bytes - 1) >> shift_ != first && line_misses(first + 1, ++now)) ||
           first_misses;
  }

  void prefetch_hint(Address address) const {
    __builtin_prefetch(&hints_[address >> shift_ & hint_mask_]);
  }
  void prefetch_way(Address address) const {
    __builtin_prefetch(&ways_[hints_[address >> shift_ & hint_mask_] / 2]);
  }

  [[nodiscard]] Way* ways() const { return ways_; }
  [[nodiscard]] std::uint32_t* hints() const { return hints_; }

 private:
  [[nodiscard, gnu::always_inline]] bool line_misses(Address line, std::uint64_t now) const {
    const Address start = line << shift_;
    std::uint32_t& hint = hints_[line & hint_mask_];
    if (ways_[hint / 2].start != start) {
      hint =
          2 * oldest_way((line & set_mask_) * ways_per_set_, ways_per_set_, [&](std::size_t way) {
            return (ways_[way].last_use + 1) & -std::uint64_t{ways_[way].start != start};
          });
    }
    Way& way = ways_[hint / 2];
    const bool is_miss = way.start != start;
    way = {start, now};
    return is_miss;
  }

  Way* ways_;
  std::uint32_t* hints_;  // Twice the way's index, by the low bits of the line's number.
  int shift_;
  std::uint32_t ways_per_set_;
  std::size_t set_mask_;
  std::size_t hint_mask_;
};

// Lines of code are numbered at translation, so one word for each says whether it is there.
class InstructionCache {
 public:
  static constexpr std::uint32_t kMostLines = 1U << 24;

  InstructionCache() = default;
  InstructionCache(const shared::CacheGeometry& geometry, std::uint64_t* last_uses,
                   std::byte*& memory)
      : last_uses_(last_uses),
        lines_(reinterpret_cast<std::uint64_t*>(memory)),
        shift_(std::countr_zero(geometry.line_bytes)),
        ways_per_set_(geometry.ways),
        set_mask_(geometry.sets() - 1) {
    memory += bytes_for(geometry);
  }

  static std::size_t bytes_for(const shared::CacheGeometry& geometry) {
    return geometry.lines() * sizeof(std::uint64_t);
  }

  [[nodiscard, gnu::always_inline]] bool misses(Address address, std::uint32_t line,
                                                std::uint64_t& now) const {
    const bool is_miss = last_uses_[line] == 0;
    if (is_miss) {
      std::uint64_t& chosen =
          lines_[oldest_way((address >> shift_ & set_mask_) * ways_per_set_, ways_per_set_,
                            [&](std::size_t way) { return last_uses_[lines_[way]]; })];
      last_uses_[chosen] = 0;
      chosen = line;
    }
    last_uses_[line] = ++now;
    return is_miss;
  }

 private:
  std::uint64_t* last_uses_;  // Zero for a line that is not in the cache.
  std::uint64_t* lines_;
  int shift_;
  std::uint32_t ways_per_set_;
  std::size_t set_mask_;
};

}  // namespace callscope::engine
