#include "symbols/problems.h"

#include <algorithm>
#include <utility>

namespace callscope {

void Problems::add(std::string sentence) {
  constexpr std::size_t kMostKept = 8;
  const std::lock_guard lock(mutex_);
  ++count_;
  if (sentences_.size() == kMostKept) return;
  if (std::find(sentences_.begin(), sentences_.end(), sentence) != sentences_.end()) return;
  sentences_.push_back(std::move(sentence));
}

std::size_t Problems::count() {
  const std::lock_guard lock(mutex_);
  return count_;
}

std::vector<std::string> Problems::take_new() {
  const std::lock_guard lock(mutex_);
  const auto first = static_cast<std::ptrdiff_t>(std::exchange(taken_, sentences_.size()));
  return {sentences_.begin() + first, sentences_.end()};
}

}  // namespace callscope
