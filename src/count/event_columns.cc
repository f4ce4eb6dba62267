#include "count/event_columns.h"

#include "count/cache_geometry.h"
#include "support/error.h"

namespace callscope::count {
namespace {

using enum shared::Event;

struct EventName {
  std::string_view name;
  std::string_view description;
  Accuracy accuracy;
};

// In the order of shared::Event.
constexpr std::array<EventName, kEventCount> kEventNames{{
    {"I1mr", "Instruction fetches that missed I1", Accuracy::kSimulated},
    {"ILmr", "Instruction fetches that missed LL", Accuracy::kSimulated},
    {"D1mr", "Data reads that missed D1", Accuracy::kSimulated},
    {"DLmr", "Data reads that missed LL", Accuracy::kSimulated},
    {"D1mw", "Data writes that missed D1", Accuracy::kSimulated},
    {"DLmw", "Data writes that missed LL", Accuracy::kSimulated},
    {"Bi", "Indirect branches", Accuracy::kExact},
    {"Bim", "Indirect branches mispredicted", Accuracy::kSimulated},
    {"Dr", "Data reads", Accuracy::kExact},
    {"Dw", "Data writes", Accuracy::kExact},
    {"Bc", "Conditional branches", Accuracy::kExact},
    {"Bcm", "Conditional branches mispredicted", Accuracy::kSimulated},
    {"Ir", "Instructions executed", Accuracy::kExact},
    {"sysCount", "System calls", Accuracy::kExact},
    {"sysTime", "Time in system calls", Accuracy::kExact},
    {"sysCpuTime", "Processor time in system calls", Accuracy::kExact},
}};

std::vector<shared::Event> counted_events(const shared::Settings& settings) {
  std::vector<shared::Event> events{kInstruction};
  const auto add_if = [&](bool is_counted, std::initializer_list<shared::Event> more) {
    if (is_counted) events.insert(events.end(), more);
  };
  const bool by_kind_of_access = settings.persona == shared::Persona::kCachegrind;
  add_if(settings.simulates_caches && by_kind_of_access,
         {kFetchMiss, kFetchLastMiss, kRead, kReadMiss, kReadLastMiss, kWrite, kWriteMiss,
          kWriteLastMiss});
  add_if(settings.simulates_caches && !by_kind_of_access,
         {kRead, kWrite, kFetchMiss, kReadMiss, kWriteMiss, kFetchLastMiss, kReadLastMiss,
          kWriteLastMiss});
  add_if(settings.simulates_branches,
         {kConditionalBranch, kConditionalMiss, kIndirectBranch, kIndirectMiss});
  add_if(settings.system_time_unit != 0, {kSystemCall, kSystemTime});
  add_if(settings.system_time_unit == 1, {kSystemCpuTime});
  return events;
}

// What a number cannot be compared without.
std::string conditions_of(shared::Event event, const shared::Settings& settings) {
  if (event == kFetchMiss) return describe_cache(settings.instruction_cache);
  if (event == kReadMiss || event == kWriteMiss) return describe_cache(settings.data_cache);
  if (event <= kWriteLastMiss) return describe_cache(settings.last_cache);
  if (event < kSystemTime) return {};
  if (settings.system_time_unit == 1) return "ns";
  return settings.system_time_unit == 1000 ? "us" : "ms";
}

}  // namespace

EventColumns::EventColumns(const shared::Settings& settings) {
  columns_.fill(kNoId);
  const auto add = [&](const EventName& name, const std::string& conditions) {
    Event& added = events_.emplace_back();
    added.name = name.name;
    added.description = name.description;
    if (!conditions.empty()) added.description += format_text(" ({})", conditions);
    added.accuracy = name.accuracy;
  };
  for (const shared::Event event : counted_events(settings)) {
    columns_[event] = events_.size();
    add(kEventNames[event], conditions_of(event, settings));
  }
}

}  // namespace callscope::count
