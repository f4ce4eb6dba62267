#include "analysis/totals.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"
#include "support/text.h"

namespace callscope {

std::optional<EventId> event_named(const Profile& profile, std::string_view name) {
  const auto found = std::ranges::find(profile.events, name, &Event::name);
  if (found == profile.events.end()) return std::nullopt;
  return static_cast<EventId>(found - profile.events.begin());
}

void keep_only_event(Profile& profile, EventId event) {
  const auto keep = [event](auto& by_event) {
    std::swap(by_event.front(), by_event[event]);
    by_event.resize(1);
  };
  const auto keep_rows = [event](auto& rows) {
    std::erase_if(rows, [event](const auto& row) { return row.event != event; });
    for (auto& row : rows) row.event = 0;
  };
  keep(profile.events);
  keep_rows(profile.ranks);
  keep_rows(profile.spreads);
  for (Thread& thread : profile.threads) {
    keep(thread.self.costs);
    keep(thread.contexts.costs);
    keep(thread.calls.costs);
  }
}

std::uint64_t total_cost(const Thread& thread, EventId event) {
  const std::vector<std::uint64_t>& costs = thread.self.costs[event];
  return std::accumulate(costs.begin(), costs.end(), std::uint64_t{0});
}

std::uint64_t total_cost(const Profile& profile, EventId event) {
  std::uint64_t total = 0;
  for (const Thread& thread : profile.threads) total += total_cost(thread, event);
  return total;
}

bool has_stacks(const Thread& thread) {
  return thread.self.location.empty() || !thread.contexts.parent.empty();
}

bool has_stacks(const Profile& profile) {
  return std::ranges::all_of(profile.threads, [](const Thread& each) { return has_stacks(each); });
}

bool has_calls(const Profile& profile) {
  return std::ranges::any_of(profile.threads,
                             [](const Thread& thread) { return !thread.calls.site.empty(); });
}

bool has_call_counts(const Profile& profile) {
  const auto is_counted = [](std::uint64_t count) { return count != 0; };
  return std::ranges::any_of(profile.threads, [&](const Thread& thread) {
    return std::ranges::any_of(thread.calls.count, is_counted) ||
           std::ranges::any_of(thread.contexts.calls, is_counted);
  });
}

void require_calls(const Profile& profile) {
  if (has_stacks(profile) || has_calls(profile)) return;
  throw Error("it holds no calls. Record it with 'callscope count'.");
}

bool has_addresses(const Profile& profile) {
  return std::ranges::any_of(profile.locations,
                             [](const Location& each) { return each.address != 0; });
}

std::optional<ObjectId> main_program(const Profile& profile) {
  std::vector<std::uint64_t> costs(profile.objects.size());
  for (const Thread& thread : profile.threads) {
    for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
      const FunctionId function = profile.locations[thread.self.location[row]].function;
      costs[profile.functions[function].object] += thread.self.costs[0][row];
    }
  }
  std::optional<ObjectId> program;
  for (ObjectId id = 0; id < costs.size(); ++id) {
    const std::string_view name = base_name(profile.strings[profile.objects[id].path]);
    const bool is_library = name.ends_with(".so") || name.find(".so.") != std::string_view::npos;
    if (name.empty() || name.starts_with('[') || is_library) continue;
    if (!program || costs[id] > costs[*program]) program = id;
  }
  return program;
}

void require_stacks(const Profile& profile) {
  if (!has_stacks(profile)) throw Error("it holds no stacks. Record it with 'callscope count'.");
}

}  // namespace callscope
