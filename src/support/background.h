#pragma once

#include <future>
#include <utility>

namespace callscope {

// Starts `work` on a thread of its own if that is wanted and possible. Otherwise get() does it.
template <typename Work>
auto in_background_if(bool is_wanted, Work work) {
  return std::async(is_wanted ? std::launch::async | std::launch::deferred : std::launch::deferred,
                    std::move(work));
}

}  // namespace callscope
