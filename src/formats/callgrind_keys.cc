#include "formats/callgrind_keys.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/totals.h"
#include "support/error.h"
#include "support/text.h"

namespace callscope {

CallgrindKeys::CallgrindKeys(const Profile& profile, const SummedThreads& sums)
    : profile_(profile),
      file_has_lines_(profile.strings.size()),
      needs_whole_path_(profile.strings.size()),
      needs_address_(profile.functions.size()),
      calls_from_own_file_(profile.functions.size()) {
  find_files_with_lines(sums);
  if (!has_stacks(profile)) return;
  find_nested_namesakes(sums);
  std::optional<InclusiveCosts> by_function;
  for (std::size_t event = 0; event < profile.events.size(); ++event) {
    find_overfull_inlined_files(sums, event, by_function);
    find_overfull_own_files(sums, event);
  }
}

// callgrind_annotate warns about a source file in which no line has a cost.
void CallgrindKeys::find_files_with_lines(const SummedThreads& sums) {
  for (const std::vector<std::uint64_t>& costs : sums.self) {
    for (LocationId id = 0; id < costs.size(); ++id) {
      const Location& location = profile_.locations[id];
      if (costs[id] != 0 && location.line != 0) file_has_lines_[location.file] = true;
    }
  }
}

void CallgrindKeys::find_nested_namesakes(const SummedThreads& sums) {
  absl::flat_hash_map<std::pair<StringId, StringId>, std::uint32_t> keys;
  std::vector<std::uint32_t> key_of;
  for (FunctionId id = 0; id < profile_.functions.size(); ++id) {
    const std::pair key(entry_of(id).file, profile_.functions[id].name);
    key_of.push_back(keys.try_emplace(key, keys.size()).first->second);
  }
  if (keys.size() == key_of.size()) return;
  std::vector<std::uint32_t> members(keys.size());
  for (const std::uint32_t key : key_of) ++members[key];
  InclusiveCosts by_key(profile_, key_of, keys.size());
  for (EventId event = 0; event < profile_.events.size(); ++event) {
    const std::vector<std::uint64_t> inclusive = by_key.of_event(event);
    std::vector<std::uint64_t> called(keys.size());
    for (std::size_t edge = 0; edge < sums.calls.callee.size(); ++edge) {
      called[key_of[sums.calls.callee[edge]]] += sums.calls.costs[event][edge];
    }
    for (FunctionId id = 0; id < key_of.size(); ++id) {
      const std::uint32_t key = key_of[id];
      if (members[key] > 1 && called[key] > inclusive[key]) needs_address_[id] = true;
    }
  }
}

void CallgrindKeys::find_overfull_inlined_files(const SummedThreads& sums, std::size_t event,
                                                std::optional<InclusiveCosts>& by_function) {
  absl::flat_hash_map<std::pair<FunctionId, StringId>, std::uint64_t> inlined_costs;
  const auto add = [&](const Location& location, std::uint64_t cost) {
    if (cost == 0) return;
    const StringId file = line_of(location).file;
    if (file != entry_of(location.function).file) inlined_costs[{location.function, file}] += cost;
  };
  for (LocationId id = 0; id < profile_.locations.size(); ++id) {
    add(profile_.locations[id], sums.self[event][id]);
  }
  for (std::size_t edge = 0; edge < sums.calls.site.size(); ++edge) {
    add(profile_.locations[sums.calls.site[edge]], sums.calls.costs[event][edge]);
  }
  if (inlined_costs.empty()) return;
  if (!by_function) {
    by_function.emplace(profile_, one_group_per_function(profile_), profile_.functions.size());
  }
  const std::vector<std::uint64_t> inclusive = by_function->of_event(event);
  for (const auto& [key, cost] : inlined_costs) {
    if (cost > inclusive[key.first]) calls_from_own_file_[key.first] = true;
  }
}

void CallgrindKeys::find_overfull_own_files(const SummedThreads& sums, std::size_t event) {
  std::vector<std::uint64_t> self_and_calls(profile_.functions.size());
  std::vector<bool> is_called_from_own_file(profile_.functions.size());
  for (LocationId id = 0; id < profile_.locations.size(); ++id) {
    self_and_calls[profile_.locations[id].function] += sums.self[event][id];
  }
  for (std::size_t edge = 0; edge < sums.calls.site.size(); ++edge) {
    const Location& site = profile_.locations[sums.calls.site[edge]];
    const FunctionId callee = sums.calls.callee[edge];
    self_and_calls[site.function] += sums.calls.costs[event][edge];
    if (call_line_of(site).file == entry_of(callee).file) is_called_from_own_file[callee] = true;
  }
  const std::uint64_t total = total_cost(profile_, event);
  for (FunctionId id = 0; id < profile_.functions.size(); ++id) {
    if (self_and_calls[id] > total && !is_called_from_own_file[id]) {
      needs_whole_path_[entry_of(id).file] = true;
    }
  }
}

std::string CallgrindKeys::path_of(StringId file) const {
  const std::string_view path = profile_.strings[file];
  std::string spelled = needs_whole_path_[file] && path.starts_with('/') ? "/." : "";
  return spelled.append(path);
}

std::string CallgrindKeys::name_of(FunctionId function) const {
  const Function& row = profile_.functions[function];
  if (!needs_address_[function]) return std::string(profile_.strings[row.name]);
  return format_text("{} [{}+{:#x}]", profile_.strings[row.name],
                     base_name(profile_.strings[profile_.objects[row.object].path]), row.address);
}

CallgrindKeys::SourceLine CallgrindKeys::known_or_blank(StringId file, std::uint32_t line) const {
  return file_has_lines_[file] ? SourceLine{file, line} : SourceLine{0, 0};
}

CallgrindKeys::SourceLine CallgrindKeys::entry_of(FunctionId function) const {
  return known_or_blank(profile_.functions[function].file, profile_.functions[function].line);
}

CallgrindKeys::SourceLine CallgrindKeys::line_of(const Location& location) const {
  return known_or_blank(location.file, location.line);
}

CallgrindKeys::SourceLine CallgrindKeys::call_line_of(const Location& site) const {
  const SourceLine entry = entry_of(site.function);
  if (!calls_from_own_file_[site.function] || site.file == entry.file) return line_of(site);
  for (InlineFrameId id = site.inline_frame; id != kNoId; id = profile_.inline_frames[id].outer) {
    const InlineFrame& frame = profile_.inline_frames[id];
    if (frame.call_file == entry.file) return {frame.call_file, frame.call_line};
  }
  return entry;
}

}  // namespace callscope
