#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "analysis/totals.h"
#include "compat/annotated_sources.h"
#include "compat/commands.h"
#include "formats/load_profile.h"
#include "support/text.h"

namespace callscope::compat {
namespace {

// Each file that was inlined into a function has a row of its own.
using RowKey = std::pair<StringId, FunctionId>;

struct CallTotals {
  std::uint64_t count = 0;
  Costs costs;
};

struct FunctionRow {
  Costs costs;
  std::map<RowKey, CallTotals> callers;
  std::map<RowKey, CallTotals> callees;
};

using FunctionRows = std::map<RowKey, FunctionRow>;

FunctionRows rows_by_function(const Profile& profile, const SummedThreads& sums,
                              bool is_inclusive) {
  FunctionRows rows;
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    add_costs(rows[{profile.locations[id].file, profile.locations[id].function}].costs, sums.self,
              id);
  }
  for (std::size_t edge = 0; edge < sums.calls.site.size(); ++edge) {
    const Location& site = profile.locations[sums.calls.site[edge]];
    const RowKey caller{site.file, site.function};
    const RowKey callee{profile.functions[sums.calls.callee[edge]].file, sums.calls.callee[edge]};
    for (CallTotals* totals : {&rows[caller].callees[callee], &rows[callee].callers[caller]}) {
      totals->count += sums.calls.count[edge];
      add_costs(totals->costs, sums.calls.costs, edge);
    }
  }
  for (auto& [key, row] : rows) {
    // The calls into a function hold all that it costs. One that has none is the sum of its parts.
    if (is_inclusive && !row.callers.empty()) row.costs = {};
    row.costs.resize(profile.events.size());
    if (!is_inclusive) continue;
    for (const auto& [other, calls] : row.callers.empty() ? row.callees : row.callers)
      add_costs(row.costs, calls.costs);
  }
  return rows;
}

std::vector<std::size_t> find_events(const Profile& profile,
                                     const std::vector<std::string>& names) {
  std::vector<std::size_t> events(names.empty() ? profile.events.size() : 0);
  std::iota(events.begin(), events.end(), 0);
  for (const std::string& name : names) {
    const auto event = event_named(profile, name);
    if (!event) throw Error("the profile has no event '{}'.", name);
    events.push_back(*event);
  }
  return events;
}

// The fields before `events:`, which the model of a profile does not keep.
std::multimap<std::string, std::string> header_fields(InputFile& input) {
  constexpr std::size_t kHeaderBytes = 1 << 16;
  std::multimap<std::string, std::string> fields;
  std::istringstream lines{std::string(input.first_bytes(kHeaderBytes))};
  for (std::string line; std::getline(lines, line) && !line.starts_with("events:");) {
    const std::size_t colon = line.find(": ");
    if (line.ends_with('\r')) line.pop_back();
    if (colon != std::string::npos)
      fields.emplace(line.substr(0, colon), printable(line.substr(colon + 2)));
  }
  return fields;
}

class Listing {
 public:
  Listing(const Profile& profile, const AnnotateOptions& options)
      : options_(options),
        layout_{profile, find_events(profile, options.shown_events), {}, options.shows_shares} {
    for (EventId event = 0; event < profile.events.size(); ++event)
      layout_.totals.push_back(total_cost(profile, event));
    std::vector<std::string> names;
    for (const AnnotateOptions::SortKey& key : options.sort_keys) {
      names.push_back(key.event);
      thresholds_.push_back(key.threshold.value_or(0));
    }
    sort_events_ = find_events(profile, names);
    thresholds_.resize(sort_events_.size());
    if (std::ranges::none_of(options.sort_keys,
                             [](const auto& key) { return key.threshold.has_value(); })) {
      thresholds_[0] = options.threshold;
    }
  }

  void write(const std::multimap<std::string, std::string>& fields) {
    write_header(fields);
    CostTable totals(layout_);
    totals.add(layout_.totals, "PROGRAM TOTALS\n");
    output_.write(kRule);
    totals.write("", kRule, output_);
    const SummedThreads sums = sum_threads(layout_.profile);
    std::set<StringId> files =
        write_functions(rows_by_function(layout_.profile, sums, options_.is_inclusive));
    if (!options_.annotates_automatically) files.clear();
    if (!files.empty() || !options_.sources.empty())
      write_annotated_sources(layout_, sums, options_, files, output_);
    output_.commit();
  }

 private:
  [[nodiscard]] std::string names_of(const std::vector<std::size_t>& events) const {
    return absl::StrJoin(events, " ", [&](std::string* text, std::size_t event) {
      *text += printable(layout_.profile.events[event].name);
    });
  }

  void write_header(const std::multimap<std::string, std::string>& fields) {
    const auto field = [&](const std::string& key) {
      return fields.contains(key) ? fields.find(key)->second : "?";
    };
    output_.write(format_text("{}Profile data file '{}' (creator: {})\n{}", kRule,
                              printable(options_.profile), field("creator"), kRule));
    for (const auto& [key, value] : fields) {
      if (key == "desc") output_.write(value + '\n');
    }
    output_.write(format_text(
        "Profiled target:  {} (PID {}, part {})\nEvents recorded:  {}\nEvents shown:     {}\n"
        "Event sort order: {}\nThresholds:       {}\nInclude dirs:     {}\nUser annotated:   {}\n"
        "Auto-annotation:  {}\n\n",
        printable(layout_.profile.command), field("pid"), field("part"),
        names_of(find_events(layout_.profile, {})), names_of(layout_.events),
        names_of(sort_events_), absl::StrJoin(thresholds_, " "),
        absl::StrJoin(options_.include_directories, " "), absl::StrJoin(options_.sources, " "),
        options_.annotates_automatically ? "on" : "off"));
  }

  [[nodiscard]] bool costs_more(const Costs& left, const Costs& right) const {
    for (const std::size_t event : sort_events_) {
      if (left[event] != right[event]) return left[event] > right[event];
    }
    return false;
  }

  [[nodiscard]] bool reaches_thresholds(const Costs& listed) const {
    for (std::size_t key = 0; key < sort_events_.size(); ++key) {
      const std::size_t event = sort_events_[key];
      if (thresholds_[key] == 100 ||
          static_cast<double>(listed[event]) * 100 <
              thresholds_[key] * static_cast<double>(layout_.totals[event])) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::string label_of(const RowKey& key, const std::string& calls = {}) const {
    const Profile& profile = layout_.profile;
    const Function& function = profile.functions[key.second];
    const std::string_view object = profile.strings[profile.objects[function.object].path];
    const bool shows_object = key.first == function.file && !object.empty();
    return layout_.key_of(key.first, key.second) + calls +
           (shows_object ? " [" + printable(object) + ']' : "");
  }

  template <typename Rows>
  auto by_cost(const Rows& rows) const {
    std::vector<const typename Rows::value_type*> sorted;
    sorted.reserve(rows.size());
    for (const auto& row : rows) sorted.push_back(&row);
    std::ranges::stable_sort(sorted, [&](auto* left, auto* right) {
      return costs_more(left->second.costs, right->second.costs);
    });
    return sorted;
  }

  void add_calls(CostTable& table, const std::map<RowKey, CallTotals>& calls,
                 const std::string& mark) const {
    for (const auto* call : by_cost(calls)) {
      table.add(
          call->second.costs,
          mark + label_of(call->first, format_text(" ({}x)", with_commas(call->second.count))));
    }
  }

  // Returns the files of those that it listed.
  std::set<StringId> write_functions(const FunctionRows& rows) {
    const bool is_tree = options_.shows_callers || options_.shows_callees;
    CostTable table(layout_);
    std::set<StringId> files;
    Costs listed(layout_.totals.size());
    for (const auto* entry : by_cost(rows)) {
      const auto& [key, row] = *entry;
      if (reaches_thresholds(listed) || std::ranges::count(row.costs, 0) == std::ssize(row.costs))
        break;
      if (is_tree) table.add_plain("");
      if (options_.shows_callers) add_calls(table, row.callers, "< ");
      table.add(row.costs, (is_tree ? "*  " : "") + label_of(key));
      if (options_.shows_callees) add_calls(table, row.callees, ">   ");
      files.insert(key.first);
      add_costs(listed, row.costs);
      // Inclusive costs overlap, so the list ends where one alone is within the threshold's rest.
      for (std::size_t event = 0; options_.is_inclusive && event < listed.size(); ++event) {
        listed[event] = layout_.totals[event] - std::min(row.costs[event], layout_.totals[event]);
      }
    }
    output_.write(kRule);
    table.write(" file:function", kRule, output_);
    output_.write("\n");
    return files;
  }

  const AnnotateOptions& options_;
  CostLayout layout_;
  std::vector<std::size_t> sort_events_;
  std::vector<double> thresholds_;
  OutputFile output_{"-"};
};

}  // namespace

int run_callgrind_annotate(const std::vector<std::string>& arguments) {
  const std::optional<AnnotateOptions> options = parse_annotate_options(arguments);
  if (!options) return 0;
  InputFile input(options->profile);
  input.unpack_gzip();
  const auto fields = header_fields(input);
  const Profile profile = load_profile(input, Detail::kLines);
  Listing(profile, *options).write(fields);
  return 0;
}

}  // namespace callscope::compat
