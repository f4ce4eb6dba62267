#include "count/cache_geometry.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <bit>
#include <vector>

#include "support/error.h"

namespace callscope::count {

shared::CacheGeometry parse_cache(std::string_view text) {
  constexpr std::uint64_t kLargestCache = std::uint64_t{4} << 30;
  constexpr std::uint32_t kMostWays = 1024;
  constexpr std::uint32_t kShortestLine = 16;
  constexpr std::uint32_t kLongestLine = 4096;
  const std::vector<std::string> fields = absl::StrSplit(std::string(text), ',');
  shared::CacheGeometry cache{};
  if (fields.size() != 3 || !absl::SimpleAtoi(fields[0], &cache.bytes) ||
      !absl::SimpleAtoi(fields[1], &cache.ways) ||
      !absl::SimpleAtoi(fields[2], &cache.line_bytes)) {
    throw Error("a cache is SIZE,WAYS,LINE in bytes, such as 32768,8,64");
  }
  if (!std::has_single_bit(cache.line_bytes) || cache.line_bytes < kShortestLine ||
      cache.line_bytes > kLongestLine) {
    throw Error("the line size must be a power of two from {} to {}", kShortestLine, kLongestLine);
  }
  if (cache.ways == 0 || cache.ways > kMostWays) {
    throw Error("a cache has from 1 to {} ways", kMostWays);
  }
  if (cache.bytes > kLargestCache) throw Error("a cache has at most {} bytes", kLargestCache);
  const std::uint64_t set_bytes = std::uint64_t{cache.ways} * cache.line_bytes;
  if (cache.bytes % set_bytes != 0 || !std::has_single_bit(cache.bytes / set_bytes)) {
    throw Error(
        "the number of sets, SIZE / (WAYS * LINE), must be a power of two. A size of {} would do",
        set_bytes * std::bit_floor(std::max<std::uint64_t>(cache.bytes / set_bytes, 1)));
  }
  return cache;
}

std::string describe_cache(const shared::CacheGeometry& cache) {
  return format_text(
      "{} B, {} B, {}", cache.bytes, cache.line_bytes,
      cache.ways == 1 ? "direct-mapped" : format_text("{}-way associative", cache.ways));
}

}  // namespace callscope::count
