// perf's names for events.
#pragma once

#include <linux/perf_event.h>

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace callscope::sample {

struct NamedEvent {
  std::string name;
  perf_event_attr attributes{};   // What to count, and a period if the name states one.
  bool states_privilege = false;  // By ":u" or ":k".
};

// A list such as "cycles:u,cpu/event=0x3c,umask=1/,sched:sched_switch". Throws Error.
std::vector<NamedEvent> parse_events(std::string_view list);

// For a perf.data file that does not name its events.
std::string name_of_event(const perf_event_attr& attributes);

bool is_clock(const perf_event_attr& attributes);

// Its column in a profile.
Event describe_event(std::string name, const perf_event_attr& attributes);

}  // namespace callscope::sample
