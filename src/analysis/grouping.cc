#include "analysis/grouping.h"

#include <algorithm>
#include <numeric>

namespace callscope {

Grouping::Grouping(std::span<const std::uint32_t> keys, std::size_t key_count)
    : bucket_start_(key_count + 2), indices_(keys.size()) {
  for (const std::uint32_t key : keys) ++bucket_start_[bucket_of(key)];
  std::partial_sum(bucket_start_.begin(), bucket_start_.end(), bucket_start_.begin());
  // Filling each bucket from its end leaves its counter at its start.
  for (auto index = static_cast<std::uint32_t>(keys.size()); index-- > 0;) {
    indices_[--bucket_start_[bucket_of(keys[index])]] = index;
  }
}

std::span<std::uint32_t> Grouping::operator[](std::uint32_t key) {
  const std::size_t bucket = bucket_of(key);
  return {indices_.data() + bucket_start_[bucket], indices_.data() + bucket_start_[bucket + 1]};
}

std::size_t Grouping::bucket_of(std::uint32_t key) const {
  return std::min<std::size_t>(key, bucket_start_.size() - 2);
}

}  // namespace callscope
