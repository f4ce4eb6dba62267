#include "view/timeline_chunk.h"

#include <algorithm>

namespace callscope {

bool add_timeline_chunk(const Profile& profile, Chunks& chunks) {
  const auto has_times = [](const Thread& thread) { return !thread.timeline.time.empty(); };
  if (std::ranges::none_of(profile.threads, has_times)) return false;
  chunks.add("timeline", Needed::kLater, [&](JsonWriter& json) {
    const Thread untimed{};
    json.key("threads").objects(profile.threads, [&](const Thread& each) {
      const Thread& thread = has_times(each) ? each : untimed;
      write_column(json, "time", thread.timeline.time);
      write_column(json, "context", thread.timeline.context);
      write_column(json, "samples", thread.timeline.samples);
      write_column(json, "parent", thread.contexts.parent);
      write_column(json, "function", thread.contexts.function);
      json.key("costs").array(thread.contexts.costs, [&](const std::vector<std::uint64_t>& costs) {
        json.array(costs, [&](std::uint64_t cost) { json.number(cost); });
      });
    });
  });
  return true;
}

}  // namespace callscope
