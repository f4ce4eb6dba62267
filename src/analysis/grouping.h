#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace callscope {

// The indices of a column, bucketed by its values in linear time. Each bucket is in rising order.
class Grouping {
 public:
  // Values from `key_count` up, such as kNoId, share one last bucket.
  Grouping(std::span<const std::uint32_t> keys, std::size_t key_count);

  // The caller may reorder a bucket.
  [[nodiscard]] std::span<std::uint32_t> operator[](std::uint32_t key);

 private:
  [[nodiscard]] std::size_t bucket_of(std::uint32_t key) const;

  std::vector<std::uint32_t> bucket_start_;
  std::vector<std::uint32_t> indices_;
};

}  // namespace callscope
