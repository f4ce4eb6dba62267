#pragma once

#include <algorithm>
#include <string>

#include "analysis/selection.h"
#include "support/error.h"
#include "view/chunks.h"

namespace callscope {

// One event in one scope, which is all threads, a process or a thread. While its chunks are made,
// the profile holds only that scope's threads.
struct Slice {
  const Profile& profile;
  std::size_t scope;
  EventId event;
  double weight;  // 1 for the first slice. Others get less room.
  bool is_first;  // The page opens with it.

  [[nodiscard]] Needed if_first(Needed needed) const { return is_first ? needed : Needed::kLater; }

  [[nodiscard]] std::string chunk_name(std::string_view kind) const {
    return format_text("{}/{}/{}", kind, scope, event);
  }

  [[nodiscard]] std::uint64_t share_of(std::uint64_t room) const {
    const long double share = static_cast<long double>(room) * weight;
    return room == UINT64_MAX ? room : static_cast<std::uint64_t>(share);
  }
};

}  // namespace callscope
