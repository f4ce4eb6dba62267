// Set-associative caches with true LRU. A line keeps its way and notes when it was last used, so
// a hit writes one word. Each class is a view of memory in which zeros are an empty cache.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "engine/runtime/system_call.h"
#include "engine/settings.h"

namespace callscope::engine {

// Times advance by this. Their low byte is free for other uses.
inline constexpr std::int32_t kTick = 256;

struct Way {
  std::uint64_t last_use;
  std::uint64_t line;  // Its first address, or for code its number.
};

// Takes `count` elements from `memory`, and moves that past them.
template <typename T>
T* take_table(std::byte*& memory, std::size_t count) {
  return reinterpret_cast<T*>(std::exchange(memory, memory + (count * sizeof(T) + 63) / 64 * 64));
}

class Sets {
 public:
  Sets() = default;
  Sets(const shared::CacheGeometry& geometry, std::byte*& memory)
      : ways_(take_table<Way>(memory, geometry.lines())),
        shift_(std::countr_zero(geometry.line_bytes)),
        ways_per_set_(geometry.ways),
        set_mask_(geometry.sets() - 1) {}

  [[nodiscard]] Way* ways() const { return ways_; }
  [[nodiscard]] int shift() const { return shift_; }
  [[nodiscard]] std::uint32_t first_way_of(Address address) const {
    return (address >> shift_ & set_mask_) * ways_per_set_;
  }
  [[nodiscard]] std::span<Way> set_at(std::uint32_t first_way) const {
    return {ways_ + first_way, ways_per_set_};
  }

  [[nodiscard]] Way& oldest(std::uint32_t first_way) const {
    const std::span set = set_at(first_way);
    return set.size() == 8 ? oldest_of_eight(set.data()) : oldest_of_many(set);
  }

 private:
  // These have no branch on the times, which the processor could not predict.
  static std::uint64_t least(std::uint64_t one, std::uint64_t other) {
    asm("cmp %1, %0; cmova %1, %0" : "+r"(one) : "r"(other) : "cc");
    return one;
  }

  static Way& oldest_of_eight(Way* set) {
    const auto key = [set](int way) {
      std::uint64_t time = set[way].last_use;
      asm("movb %b1, %b0" : "+r"(time) : "ir"(static_cast<std::uint8_t>(way * sizeof(Way))));
      return time;
    };
    const std::uint64_t oldest = least(least(least(key(0), key(1)), least(key(2), key(3))),
                                       least(least(key(4), key(5)), least(key(6), key(7))));
    return *pointer_to<Way>(as_word(set) + oldest % kTick);
  }

  [[gnu::noinline]] static Way& oldest_of_many(std::span<Way> set) {
    constexpr std::size_t kMostWays = 1024;
    std::uint64_t oldest = UINT64_MAX;
#pragma GCC unroll 4
    for (std::size_t way = 0; way < set.size(); ++way) {
      oldest = least(oldest, set[way].last_use / kTick * kMostWays + way);
    }
    return set[oldest % kMostWays];
  }

  Way* ways_;
  int shift_;
  std::uint32_t ways_per_set_;
  std::size_t set_mask_;
};

// Hints, by the low bits of a line's number, lead to the way of the last such line that was used.
// A Hint is the way's address or its index.
template <typename Hint>
class Cache {
 public:
  Cache() = default;
  Cache(const shared::CacheGeometry& geometry, std::span<Hint> hints, std::byte*& memory)
      : sets_(geometry, memory),
        start_mask_(-Address{geometry.line_bytes}),
        hints_(hints.data()),
        hint_mask_(hints.size() - 1),
        // Lines with one hint are in one set, unless there are more sets than hints.
        rivals_mask_(hints.size() < geometry.sets() ? 0 : hint_mask_ << sets_.shift()) {}

  void reset_hints() const { std::fill_n(hints_, hint_mask_ + 1, hint_for(*sets_.ways())); }

  [[nodiscard]] Address start_of(Address address) const { return address & start_mask_; }

  // The quick part of misses().
  [[nodiscard]] bool hits_hinted_way(Address start, std::uint64_t now) const {
    Way& way = way_at(hint_of(start));
    if (way.line != start) return false;
    way.last_use = now;
    return true;
  }

  [[nodiscard]] bool misses(Address start, std::uint64_t now) const {
    if (hits_hinted_way(start, now)) return false;
    Hint& hint = hint_of(start);
    // Once the last line with this hint has left, so have those before it.
    Way* found = ((way_at(hint).line ^ start) & rivals_mask_) == 0 ? search(start) : nullptr;
    Way& way = found != nullptr ? *found : sets_.oldest(sets_.first_way_of(start));
    way = {now, start};
    hint = hint_for(way);
    return found == nullptr;
  }

 private:
  [[nodiscard]] Hint& hint_of(Address start) const {
    return hints_[start >> sets_.shift() & hint_mask_];
  }
  [[nodiscard]] Way& way_at(Hint hint) const {
    if constexpr (std::is_pointer_v<Hint>) {
      return *hint;
    } else {
      return sets_.ways()[hint];
    }
  }
  [[nodiscard]] Hint hint_for(Way& way) const {
    if constexpr (std::is_pointer_v<Hint>) {
      return &way;
    } else {
      return &way - sets_.ways();
    }
  }

  [[nodiscard]] Way* search(Address start) const {
    for (Way& way : sets_.set_at(sets_.first_way_of(start))) {
      if (way.line == start) return &way;
    }
    return nullptr;
  }

  Sets sets_;
  Address start_mask_;
  Hint* hints_;
  std::size_t hint_mask_;
  Address rivals_mask_;
};

}  // namespace callscope::engine
