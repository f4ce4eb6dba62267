#include "analysis/inlined_functions.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/call_graph.h"

namespace callscope {
namespace {

class InlineSeparator {
 public:
  explicit InlineSeparator(Profile& profile) : profile_(profile) {}

  void run() {
    const std::size_t location_count = profile_.locations.size();
    for (LocationId id = 0; id < location_count; ++id) {
      const Location location = profile_.locations[id];
      copy_of_location_.push_back(copy_of(location.function, location.inline_frame));
      if (location.inline_frame == kNoId) continue;
      const FunctionId inlined = copies_[copy_of_location_.back()].function;
      profile_.locations[id].function = inlined;
      profile_.locations[id].inline_frame = kNoId;
      note_source(profile_.functions[inlined], location.file, location.line);
    }
    for (Thread& thread : profile_.threads) {
      add_calls_of_copies(thread);
      thread.guesses = {};
      thread.timeline = {};
      thread.contexts = {};
      thread.contexts.costs.resize(profile_.events.size());
    }
  }

 private:
  // One inline frame in one physical function.
  struct Copy {
    FunctionId function;
    LocationId site;
    std::uint32_t outer;  // An earlier copy, or none.
    bool is_recursive;
  };

  static void note_source(Function& function, StringId file, std::uint32_t line) {
    if (line == 0 || (function.line != 0 && (file != function.file || line > function.line)))
      return;
    function.file = file;
    function.line = line;
  }

  FunctionId inlined_function(StringId name, ObjectId object) {
    const auto [entry, is_new] =
        functions_.try_emplace(pair_key(name, object), profile_.functions.size());
    if (is_new) {
      profile_.functions.push_back(
          {.name = name, .object = object, .kind = FunctionKind::kInlined});
    }
    return entry->second;
  }

  std::uint32_t add_copy(FunctionId host, InlineFrameId id, std::uint32_t outer) {
    const InlineFrame& frame = profile_.inline_frames[id];
    const FunctionId caller = outer == kNoId ? host : copies_[outer].function;
    Copy copy{inlined_function(frame.name, profile_.functions[host].object),
              static_cast<LocationId>(profile_.locations.size()), outer, false};
    profile_.locations.push_back({0, caller, frame.call_file, frame.call_line});
    if (outer != kNoId) note_source(profile_.functions[caller], frame.call_file, frame.call_line);
    for (; outer != kNoId && !copy.is_recursive; outer = copies_[outer].outer) {
      copy.is_recursive = copies_[outer].function == copy.function;
    }
    copies_.push_back(copy);
    return copy_ids_[pair_key(host, id)] = static_cast<std::uint32_t>(copies_.size() - 1);
  }

  std::uint32_t copy_of(FunctionId host, InlineFrameId frame) {
    std::vector<InlineFrameId> missing;
    for (; frame != kNoId && !copy_ids_.contains(pair_key(host, frame));
         frame = profile_.inline_frames[frame].outer) {
      missing.push_back(frame);
    }
    std::uint32_t copy = frame == kNoId ? kNoId : copy_ids_[pair_key(host, frame)];
    for (; !missing.empty(); missing.pop_back()) copy = add_copy(host, missing.back(), copy);
    return copy;
  }

  void add_calls_of_copies(Thread& thread) const {
    CallEdges& calls = thread.calls;
    absl::flat_hash_map<std::uint32_t, std::size_t> edge_of_copy;
    const auto charge = [&](LocationId location, const CostColumns& costs, std::size_t row) {
      for (std::uint32_t id = copy_of_location_[location]; id != kNoId; id = copies_[id].outer) {
        const auto [entry, is_new] = edge_of_copy.try_emplace(id, calls.site.size());
        if (is_new) {
          calls.site.push_back(copies_[id].site);
          calls.callee.push_back(copies_[id].function);
          calls.count.push_back(0);
          for (std::vector<std::uint64_t>& column : calls.costs) column.push_back(0);
        }
        for (std::size_t event = 0; event < costs.size() && !copies_[id].is_recursive; ++event) {
          calls.costs[event][entry->second] += costs[event][row];
        }
      }
    };
    const std::size_t real_calls = calls.site.size();
    for (std::size_t row = 0; row < real_calls; ++row) charge(calls.site[row], calls.costs, row);
    for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
      charge(thread.self.location[row], thread.self.costs, row);
    }
  }

  Profile& profile_;
  absl::flat_hash_map<std::uint64_t, FunctionId> functions_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> copy_ids_;
  std::vector<Copy> copies_;
  std::vector<std::uint32_t> copy_of_location_;
};

}  // namespace

void separate_inlined_functions(Profile& profile) {
  if (profile.inline_frames.empty()) return;
  InlineSeparator(profile).run();
  limit_costs_in_cycles(profile);
}

}  // namespace callscope
