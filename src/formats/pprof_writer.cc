#include "formats/pprof_writer.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <protozero/pbf_writer.hpp>

#include "analysis/totals.h"
#include "formats/pprof_fields.h"
#include "profile/ranks.h"
#include "support/gzip.h"
#include "support/text.h"

namespace callscope {
namespace pprof {
namespace {

using protozero::pbf_writer;

// Hands out one thread's costs by instruction to its stacks, function by function.
class InstructionCosts {
 public:
  struct Piece {
    std::uint32_t row;  // In the thread's LocationCosts, or none if they have run out.
    std::size_t event;
    std::uint64_t cost;
  };

  InstructionCosts(const Profile& profile, const Thread& thread) : left_(thread.self.costs) {
    for (auto row = static_cast<std::uint32_t>(thread.self.location.size()); row-- > 0;) {
      const FunctionId function = profile.locations[thread.self.location[row]].function;
      const auto [first, is_new] = first_rows_.try_emplace(function, left_.size(), kNoId);
      next_row_.push_back(first->second.front());
      std::fill(first->second.begin(), first->second.end(), row);
    }
    std::reverse(next_row_.begin(), next_row_.end());
  }

  // Sorted. Valid until the next call.
  const std::vector<Piece>& take(const ContextTree& tree, ContextId context) {
    pieces_.clear();
    std::vector<std::uint32_t>& rows =
        first_rows_.try_emplace(tree.function[context], left_.size(), kNoId).first->second;
    for (std::size_t event = 0; event < left_.size(); ++event) {
      std::uint32_t& row = rows[event];
      for (std::uint64_t wanted = tree.costs[event][context]; wanted != 0;) {
        const std::uint64_t cost = row == kNoId ? wanted : std::min(wanted, left_[event][row]);
        if (cost != 0) pieces_.push_back({row, event, cost});
        wanted -= cost;
        if (row != kNoId && (left_[event][row] -= cost) == 0) row = next_row_[row];
      }
    }
    std::ranges::sort(pieces_, {},
                      [](const Piece& piece) { return std::pair(piece.row, piece.event); });
    return pieces_;
  }

 private:
  CostColumns left_;
  std::vector<std::uint32_t> next_row_;                                     // Of the same function.
  absl::flat_hash_map<FunctionId, std::vector<std::uint32_t>> first_rows_;  // By event.
  std::vector<Piece> pieces_;
};

class Writer {
 public:
  Writer(const Profile& profile, OutputFile& output)
      : profile_(profile),
        gzip_(output),
        place_ids_(profile.locations.size() + profile.functions.size()),
        highest_address_(profile.objects.size()) {}

  void write() {
    write_events();
    for (const Thread& thread : profile_.threads) write_samples(thread);
    write_mappings();
    if (profile_.start_time != 0) pbf_writer(pending_).add_uint64(kTimeNanos, profile_.start_time);
    if (profile_.duration != 0) pbf_writer(pending_).add_uint64(kDurationNanos, profile_.duration);
    add_comment(kCommandComment, profile_.command);
    if (const auto rank = only_rank(profile_)) add_comment(kRankComment, std::to_string(*rank));
    for (const std::string& caveat : profile_.caveats) add_comment(kCaveatComment, caveat);
    for (StringId id = 0; id < strings_.size(); ++id) {
      pbf_writer(pending_).add_string(kString, printable(strings_[id]));
    }
    gzip_.write(pending_);
    gzip_.finish();
  }

 private:
  // The format's first string is the empty one too.
  StringId text(StringId id) { return strings_.intern(profile_.strings[id]); }

  static void add_numbers(std::string& message, std::uint32_t field,
                          std::initializer_list<std::pair<std::uint32_t, std::uint64_t>> numbers) {
    std::string inner;
    for (const auto& [number, value] : numbers) {
      if (value != 0) pbf_writer(inner).add_uint64(number, value);
    }
    pbf_writer(message).add_message(field, inner);
  }

  void add_comment(std::string_view prefix, std::string_view comment) {
    pbf_writer(pending_).add_uint64(kComment, strings_.intern(std::string(prefix).append(comment)));
  }

  void write_events() {
    const auto add_type = [&](ProfileField field, const Event& event) {
      add_numbers(pending_, field,
                  {{kType, strings_.intern(event.name)},
                   {kUnit, strings_.intern(event.unit.empty() ? "count" : event.unit)}});
    };
    const Event* timer = nullptr;
    for (const Event& event : profile_.events) {
      add_type(kSampleType, event);
      if (timer == nullptr || event.period > timer->period) timer = &event;
    }
    if (timer->period != 0) {
      add_type(kPeriodType, *timer);
      pbf_writer(pending_).add_uint64(kPeriod, timer->period);
    }
    pbf_writer(pending_).add_uint64(kDefaultSampleType, strings_.intern(profile_.events[0].name));
  }

  // pprof takes the first mapping for the program.
  void write_mappings() {
    std::vector<ObjectId> objects(profile_.objects.size());
    std::iota(objects.begin(), objects.end(), 0);
    if (const std::optional<ObjectId> program = main_program(profile_)) {
      std::swap(objects[0], objects[*program]);
    }
    for (const ObjectId id : objects) {
      add_numbers(pending_, kMapping,
                  {{kId, id + 1},
                   {kMemoryLimit, highest_address_[id] + 1},
                   {kPath, text(profile_.objects[id].path)},
                   {kBuildId, text(profile_.objects[id].build_id)},
                   {kHasFunctions, 1},
                   {kHasFiles, 1},
                   {kHasLines, 1}});
    }
  }

  // A line has no file of its own, so a function has a record for each file inlined into it.
  std::uint64_t function_id(FunctionId id, StringId file) {
    const auto [entry, is_new] =
        function_ids_.try_emplace(pair_key(id, file), function_ids_.size() + 1);
    if (is_new) {
      const Function& function = profile_.functions[id];
      add_numbers(pending_, kFunction,
                  {{kId, entry->second},
                   {kName, function.name == 0 ? strings_.intern("???") : text(function.name)},
                   {kFile, text(file)},
                   {kStartLine, function.line}});
    }
    return entry->second;
  }

  // `location` may be kNoId for the entry of `function`.
  std::uint32_t place_id(FunctionId function, LocationId location) {
    std::uint32_t& id =
        place_ids_[location == kNoId ? profile_.locations.size() + function : location];
    if (id != 0) return id;
    const Function& row = profile_.functions[function];
    const Location place = location == kNoId ? Location{row.address, function, row.file, row.line}
                                             : profile_.locations[location];
    highest_address_[row.object] = std::max(highest_address_[row.object], place.address);
    function_id(function, row.file);  // A reader takes the first file for the function's own.
    std::string message;
    pbf_writer(message).add_uint64(kId, id = ++place_count_);
    pbf_writer(message).add_uint64(kMappingId, row.object + std::uint64_t{1});
    pbf_writer(message).add_uint64(kAddress, place.address);
    add_numbers(message, kLine,
                {{kFunctionId, function_id(function, place.file)}, {kLineNumber, place.line}});
    pbf_writer(pending_).add_message(kLocation, message);
    return id;
  }

  // By context, the place in its caller: the call if there is only one, and otherwise the entry.
  std::vector<std::uint32_t> calling_places(const Thread& thread) {
    absl::flat_hash_map<std::uint64_t, LocationId> sites;
    for (std::size_t edge = 0; edge < thread.calls.site.size(); ++edge) {
      const LocationId site = thread.calls.site[edge];
      const auto [entry, is_new] = sites.try_emplace(
          pair_key(profile_.locations[site].function, thread.calls.callee[edge]), site);
      if (!is_new) entry->second = kNoId;
    }
    const ContextTree& tree = thread.contexts;
    std::vector<std::uint32_t> places(tree.parent.size());
    for (ContextId node = 0; node < places.size(); ++node) {
      if (tree.parent[node] == kNoId) continue;
      const FunctionId caller = tree.function[tree.parent[node]];
      places[node] = place_id(
          caller, sites.try_emplace(pair_key(caller, tree.function[node]), kNoId).first->second);
    }
    return places;
  }

  std::string labels_of(const Thread& thread) {
    const Process& process = profile_.processes[thread.process];
    std::string labels;
    const auto add = [&](std::string_view key, LabelField field, std::uint64_t value) {
      if (value == 0) return;
      add_numbers(labels, kLabel, {{kLabelKey, strings_.intern(key)}, {field, value}});
    };
    // One thread needs none, unless this is a period beside others with more threads.
    if (profile_.threads.size() == 1 && profile_.duration == 0) return labels;
    add(kPidLabel, kLabelNumber, process.pid);
    add(kTidLabel, kLabelNumber, thread.tid);
    add(kThreadLabel, kLabelText, text(thread.name));
    add(kCommandLabel, kLabelText, text(process.command));
    return labels;
  }

  static void append_varint(std::string& bytes, std::uint64_t value) {
    protozero::add_varint_to_buffer(&bytes, value);
  }

  void write_samples(const Thread& thread) {
    const ContextTree& tree = thread.contexts;
    const std::string labels = labels_of(thread);
    const std::vector<std::uint32_t> places = calling_places(thread);
    InstructionCosts instructions(profile_, thread);
    std::string callers;
    std::string packed;
    std::string sample;
    for (ContextId node = 0; node < places.size(); ++node) {
      const std::vector<InstructionCosts::Piece>& pieces = instructions.take(tree, node);
      if (pieces.empty()) continue;
      callers.clear();
      for (ContextId frame = node; places[frame] != 0; frame = tree.parent[frame]) {
        append_varint(callers, places[frame]);
      }
      for (auto piece = pieces.begin(); piece != pieces.end();) {
        const std::uint32_t row = piece->row;
        sample.clear();
        packed.clear();
        append_varint(packed, place_id(tree.function[node],
                                       row == kNoId ? kNoId : thread.self.location[row]));
        pbf_writer(sample).add_bytes(kLocationIds, packed += callers);
        packed.clear();
        for (std::size_t event = 0; event < tree.costs.size(); ++event) {
          const bool has_cost = piece != pieces.end() && piece->row == row && piece->event == event;
          append_varint(packed, has_cost ? (piece++)->cost : 0);
        }
        pbf_writer(sample).add_bytes(kValues, packed);
        pbf_writer(pending_).add_message(kSample, sample += labels);
      }
      constexpr std::size_t kEnoughToCompress = std::size_t{64} << 10U;
      if (pending_.size() < kEnoughToCompress) continue;
      gzip_.write(pending_);
      pending_.clear();
    }
  }

  const Profile& profile_;
  GzipWriter gzip_;
  std::string pending_;  // Fields of the profile, which may come in any order.
  StringTable strings_;
  absl::flat_hash_map<std::uint64_t, std::uint64_t> function_ids_;
  std::vector<std::uint32_t> place_ids_;  // By location, and then by function. 0 until it is used.
  std::uint32_t place_count_ = 0;
  std::vector<std::uint64_t> highest_address_;
};

}  // namespace
}  // namespace pprof

void write_pprof(const Profile& profile, OutputFile& output) {
  for (EventId event = 0; event < profile.events.size(); ++event) {
    if (total_cost(profile, event) > INT64_MAX) {
      throw UnfitProfile("its total of {} is past pprof's limit of 2^63.",
                         profile.events[event].name);
    }
  }
  pprof::Writer(profile, output).write();
}

}  // namespace callscope
