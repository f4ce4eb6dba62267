#include "formats/cachegrind_writer.h"

#include <algorithm>
#include <tuple>

#include "analysis/summed_threads.h"
#include "formats/callgrind_parts.h"
#include "formats/foreign_events.h"
#include "support/text.h"

namespace callscope {
namespace {

// The format's readers allow no other keys, and no other order.
std::string cachegrind_header(const Profile& profile) {
  std::string header = format_text("desc: {}\n{}cmd: {}\nevents:", kCachegrindCreator,
                                   description_lines(profile), printable(profile.command));
  for (const Event& event : profile.events) header += ' ' + event_word(event);
  return header + '\n';
}

// KCachegrind reads this format too, and would take "(1) x" for a name with an id.
std::string plain_name(std::string_view name) {
  if (trimmed(name).empty()) return "???";
  return starts_like_id(name) ? "\\x28" + printable(name.substr(1)) : printable(name);
}

}  // namespace

void write_cachegrind(const Profile& profile, OutputFile& output) {
  const CostColumns costs = sum_self_costs(profile);
  // A function's own file comes first, since a reader takes that for where it is defined.
  const auto place_of = [&](LocationId id) {
    const Location& location = profile.locations[id];
    const Function& function = profile.functions[location.function];
    return std::tuple(function.name, location.file != function.file, location.file, location.line);
  };
  std::vector<std::pair<decltype(place_of(0)), LocationId>> rows;
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    const auto has_cost = [id](const auto& column) { return column[id] != 0; };
    if (std::ranges::any_of(costs, has_cost)) rows.emplace_back(place_of(id), id);
  }
  std::sort(rows.begin(), rows.end());

  output.write(cachegrind_header(profile));
  std::pair<StringId, StringId> current(kNoId, kNoId);
  std::string text;
  for (auto row = rows.begin(), end = row; row != rows.end(); row = end) {
    end = std::find_if(row, rows.end(), [&](const auto& next) { return next.first != row->first; });
    const auto [name, is_inlined, file, line] = row->first;
    text.clear();
    if (std::exchange(current, {name, file}) != std::pair(name, file)) {
      text = format_text("fl={}\nfn={}\n", plain_name(profile.strings[file]),
                         plain_name(profile.strings[name]));
    }
    append_number(text, line);
    for (const std::vector<std::uint64_t>& column : costs) {
      std::uint64_t sum = 0;
      for (auto part = row; part != end; ++part) sum += column[part->second];
      append_number(text += ' ', sum);
    }
    output.write(text += '\n');
  }
  output.write(format_text("summary:{}\n", event_totals(profile)));
}

}  // namespace callscope
