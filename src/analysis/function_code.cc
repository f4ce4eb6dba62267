#include "analysis/function_code.h"

#include <algorithm>
#include <map>

namespace callscope {
namespace {

using PlaceKey = std::pair<std::uint64_t, std::uint64_t>;

PlaceKey key_of(const Location& location) {
  return {location.address, location.address == 0 ? pair_key(location.file, location.line) : 0};
}

}  // namespace

std::vector<std::vector<CodePlace>> collect_code(const Profile& profile, EventId event,
                                                 const std::vector<FunctionId>& functions) {
  std::vector<std::map<PlaceKey, CodePlace>> places(functions.size());
  std::vector<std::uint32_t> index_of(profile.functions.size(), kNoId);
  for (std::uint32_t index = 0; index < functions.size(); ++index)
    index_of[functions[index]] = index;
  const auto for_each_place = [&](const std::vector<LocationId>& locations, auto add) {
    for (std::size_t row = 0; row < locations.size(); ++row) {
      const Location& location = profile.locations[locations[row]];
      if (index_of[location.function] == kNoId) continue;
      const auto [entry, is_new] =
          places[index_of[location.function]].try_emplace(key_of(location));
      if (is_new)
        entry->second = {location, std::vector<std::uint64_t>(profile.events.size()), {}, {}};
      add(entry->second, row);
    }
  };
  for (const Thread& thread : profile.threads) {
    for_each_place(thread.self.location, [&](CodePlace& place, std::size_t row) {
      for (EventId each = 0; each < place.costs.size(); ++each) {
        place.costs[each] += thread.self.costs[each][row];
      }
    });
    for_each_place(thread.calls.site, [&](CodePlace& place, std::size_t row) {
      auto call = std::ranges::find(place.calls, thread.calls.callee[row], &CodeCall::callee);
      if (call == place.calls.end()) call = place.calls.insert(call, {thread.calls.callee[row]});
      call->count += thread.calls.count[row];
      call->cost += thread.calls.costs[event][row];
    });
    for_each_place(thread.jumps.source, [&](CodePlace& place, std::size_t row) {
      const Location& target = profile.locations[thread.jumps.target[row]];
      auto jump = std::ranges::find(place.jumps, key_of(target),
                                    [](const CodeJump& each) { return key_of(each.target); });
      if (jump == place.jumps.end()) jump = place.jumps.insert(jump, {target});
      jump->taken += thread.jumps.taken[row];
      jump->not_taken += thread.jumps.not_taken[row];
      jump->is_conditional |= thread.jumps.conditional[row] != 0;
    });
  }
  std::vector<std::vector<CodePlace>> code(functions.size());
  for (std::size_t index = 0; index < code.size(); ++index) {
    for (auto& [key, place] : places[index]) code[index].push_back(std::move(place));
  }
  return code;
}

}  // namespace callscope
