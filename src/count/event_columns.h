#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "engine/settings.h"
#include "profile/profile.h"

namespace callscope::count {

// The events that a session counts, in the order of its profile. Instructions come first.
class EventColumns {
 public:
  explicit EventColumns(const shared::Settings& settings);

  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  [[nodiscard]] std::size_t size() const { return events_.size(); }
  // kNoId for one that is not counted.
  [[nodiscard]] std::uint32_t column_of(std::uint32_t event) const { return columns_[event]; }

 private:
  std::vector<Event> events_;
  std::array<std::uint32_t, shared::kEventCount> columns_{};
};

}  // namespace callscope::count
