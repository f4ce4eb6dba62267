#include "analysis/profile_sum.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "analysis/sampling.h"
#include "analysis/totals.h"
#include "profile/ranks.h"
#include "support/error.h"
#include "support/text.h"

namespace callscope {
namespace {

// Each rank may have a command and caveats of its own.
constexpr std::size_t kMostCommands = 100;
constexpr std::size_t kMostCaveats = 100;
constexpr std::string_view kOtherCommands = " (and others)";
constexpr const char* kOtherCaveats = "The profiles have more caveats than these.";

void add_row_costs(const CostColumns& costs, std::size_t row, std::span<const std::size_t> events,
                   CostColumns& sums, std::size_t sum_row) {
  for (std::size_t event = 0; event < events.size(); ++event) {
    add_checked(sums[events[event]][sum_row], costs[event][row]);
  }
}

std::vector<std::uint32_t> unchanged_ids(std::size_t count) {
  std::vector<std::uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

// How many runs the costs of that event are known to be of.
std::size_t runs_in(const Profile& profile, EventId event) {
  return std::max<std::size_t>(ranks_of(profile, event).size(), 1);
}

// The mark also keeps apart equal process ids on different hosts.
std::string marked_with_rank(std::string_view command, std::optional<std::uint32_t> rank) {
  const std::string mark = rank ? format_text("[rank {}] ", *rank) : "";
  return command.starts_with(mark) ? std::string(command) : mark + std::string(command);
}

}  // namespace

void ProfileSum::add(const Profile& part) {
  add_command(part.command);
  for (const std::string& caveat : part.caveats) {
    const bool has_room = caveats_.size() < kMostCaveats || caveats_.contains(caveat);
    add_caveat(has_room ? caveat : kOtherCaveats);
  }
  Translation ids;
  ids.strings.resize(part.strings.size(), kNoId);
  add_events(part, ids);
  for (const Object& object : part.objects) {
    ids.objects.push_back(
        find_object({translate(part, object.path, ids), translate(part, object.build_id, ids)}));
  }
  add_functions(part, ids);
  add_locations(part, ids);
  add_threads(part, ids);
  ranks_.add(part, ids.events, ids.functions);
}

StringId ProfileSum::translate(const Profile& part, StringId id, Translation& ids) {
  if (ids.strings[id] == kNoId) ids.strings[id] = sum_.strings.intern(part.strings[id]);
  return ids.strings[id];
}

void ProfileSum::add_command(std::string_view command) {
  if (command.ends_with(kOtherCommands)) {
    command.remove_suffix(kOtherCommands.size());
    has_uncounted_commands_ = true;
  }
  if (sum_.command.empty()) sum_.command = command;
  if (command.empty()) return;
  const auto entry = commands_.emplace(command).first;
  if (commands_.size() <= kMostCommands) return;
  commands_.erase(entry);
  has_uncounted_commands_ = true;
}

void ProfileSum::add_events(const Profile& part, Translation& ids) {
  for (EventId event = 0; event < part.events.size(); ++event) {
    const Event& added = part.events[event];
    const std::size_t id = ids.events.emplace_back(assembler_.event(added));
    Event& known = sum_.events[id];
    if (known.unit != added.unit) {
      throw Error(
          "its {} is in '{}', and that of an earlier profile in '{}'. Merge only like ones.",
          added.name, added.unit, known.unit);
    }
    known.accuracy = std::max(known.accuracy, added.accuracy);
    known.period = std::max(known.period, added.period);  // Never claims too many samples.
    totals_.resize(sum_.events.size());
    parts_of_event_.resize(sum_.events.size());
    add_checked(totals_[id], total_cost(part, event));
    parts_of_event_[id] += runs_in(part, event);
  }
}

// The build id decides. Other tools' files have none, and then the path does.
ObjectId ProfileSum::find_object(const Object& object) {
  const auto has_id = [&](const Object& known) {
    return known.build_id == object.build_id && (known.build_id != 0 || known.path == object.path);
  };
  const auto may_be_it = [&](const Object& known) {
    return known.path == object.path && (known.build_id == 0 || object.build_id == 0);
  };
  auto found = std::ranges::find_if(sum_.objects, has_id);
  if (found == sum_.objects.end()) found = std::ranges::find_if(sum_.objects, may_be_it);
  if (found == sum_.objects.end()) {
    if (std::ranges::count(sum_.objects, object.path, &Object::path) != 0) {
      add_caveat(format_text("The profiles are of different builds of {}, each with its own rows.",
                             sum_.strings[object.path]));
    }
    found = sum_.objects.insert(found, object);
  }
  if (found->build_id == 0) found->build_id = object.build_id;
  return static_cast<ObjectId>(found - sum_.objects.begin());
}

// For a format without addresses or objects: the one function of an earlier part that it can be.
FunctionId ProfileSum::find_namesake(const Function& function, const std::vector<bool>& is_taken) {
  const auto has_object = [&](const Function& each) { return sum_.objects[each.object].path != 0; };
  FunctionId only = kNoId;
  for (const FunctionId id : functions_named_[function.name]) {
    if (id >= is_taken.size()) break;
    const Function& known = sum_.functions[id];
    const bool differs =
        (known.address != 0 && function.address != 0) ||
        (known.object != function.object && has_object(known) && has_object(function));
    if (is_taken[id] || differs) continue;
    if (only != kNoId) return kNoId;
    only = id;
  }
  if (only != kNoId && (function.address != 0 || !has_object(sum_.functions[only]))) {
    sum_.functions[only] = function;
  }
  return only;
}

void ProfileSum::add_functions(const Profile& part, Translation& ids) {
  std::vector<bool> is_taken(sum_.functions.size());
  for (Function function : part.functions) {
    function.name = translate(part, function.name, ids);
    function.object = ids.objects[function.object];
    function.file = translate(part, function.file, ids);
    const auto [entry, is_new] = functions_.try_emplace(
        {pair_key(function.object, function.name), function.address,
         function.address == 0 ? pair_key(function.file, function.line) : 0});
    if (is_new) entry->second = find_namesake(function, is_taken);
    if (entry->second == kNoId) {
      entry->second = static_cast<FunctionId>(sum_.functions.size());
      functions_named_[function.name].push_back(entry->second);
      sum_.functions.push_back(function);
    }
    if (entry->second < is_taken.size()) is_taken[entry->second] = true;
    ids.functions.push_back(entry->second);
  }
}

void ProfileSum::add_locations(const Profile& part, Translation& ids) {
  std::vector<InlineFrameId> frames;
  const auto frame_id = [&](InlineFrameId id) { return id == kNoId ? kNoId : frames[id]; };
  for (const InlineFrame& old : part.inline_frames) {
    const InlineFrame frame{translate(part, old.name, ids), translate(part, old.call_file, ids),
                            old.call_line, frame_id(old.outer)};
    const auto [entry, is_new] = inline_frames_.try_emplace(
        {frame.name, frame.call_file, frame.call_line, frame.outer}, inline_frames_.size());
    if (is_new) sum_.inline_frames.push_back(frame);
    frames.push_back(entry->second);
  }
  for (const Location& old : part.locations) {
    ids.locations.push_back(assembler_.location({old.address, ids.functions[old.function],
                                                 translate(part, old.file, ids), old.line,
                                                 frame_id(old.inline_frame)}));
  }
}

void ProfileSum::add_threads(const Profile& part, Translation& ids) {
  if (sums_threads()) {
    for (const Thread& thread : part.threads) add_to_summed_thread(thread, ids);
    return;
  }
  const std::size_t known_threads = sum_.threads.size();
  const std::optional<std::uint32_t> rank = only_rank(part);
  for (const Thread& thread : part.threads) {
    Process process = part.processes[thread.process];
    process.command = sum_.strings.intern(marked_with_rank(part.strings[process.command], rank));
    assembler_.select_thread(process, thread.tid, translate(part, thread.name, ids),
                             has_stacks(thread));
    add_stacks(thread, ids);
    add_rows(thread, ids);
  }
  if (sum_.threads.size() > known_threads) parts_apart_ += runs_in(part, 0);
  if (threads_ == Threads::kApartIfFew && parts_apart_ > kMostPartsApart) sum_threads_so_far();
}

void ProfileSum::sum_threads_so_far() {
  threads_ = Threads::kSummed;
  Translation ids;
  for (EventId event = 0; event < sum_.events.size(); ++event) ids.events.push_back(event);
  ids.functions = unchanged_ids(sum_.functions.size());
  ids.locations = unchanged_ids(sum_.locations.size());
  for (const Thread& thread : assembler_.take_threads()) add_to_summed_thread(thread, ids);
}

void ProfileSum::add_to_summed_thread(const Thread& thread, const Translation& ids) {
  assembler_.select_thread({}, 0, 0, has_stacks(thread));
  add_stacks(thread, ids);
  add_rows(thread, ids);
}

void ProfileSum::add_stacks(const Thread& thread, const Translation& ids) {
  Thread& sum = assembler_.thread();
  const bool is_first = sum.contexts.parent.empty();
  const ContextTree& tree = thread.contexts;
  std::vector<FrameMethod> methods(tree.parent.size(), FrameMethod::kTables);
  for (std::size_t row = 0; row < thread.guesses.context.size(); ++row) {
    methods[thread.guesses.context[row]] = thread.guesses.method[row];
  }
  std::vector<ContextId> contexts;
  for (std::size_t node = 0; node < tree.parent.size(); ++node) {
    const ContextId parent = tree.parent[node] == kNoId ? kNoId : contexts[tree.parent[node]];
    const ContextId row = contexts.emplace_back(
        assembler_.context(parent, ids.functions[tree.function[node]], methods[node]));
    add_checked(sum.contexts.calls[row], tree.calls[node]);
    add_row_costs(tree.costs, node, ids.events, sum.contexts.costs, row);
  }
  // The times of two recordings have nothing to do with one another.
  sum.timeline = is_first ? thread.timeline : Timeline();
  for (ContextId& context : sum.timeline.context) context = contexts[context];
}

void ProfileSum::add_rows(const Thread& thread, const Translation& ids) {
  Thread& sum = assembler_.thread();
  for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
    add_row_costs(thread.self.costs, row, ids.events, sum.self.costs,
                  assembler_.self_row(ids.locations[thread.self.location[row]]));
  }
  const CallEdges& calls = thread.calls;
  for (std::size_t row = 0; row < calls.site.size(); ++row) {
    const std::uint32_t edge =
        assembler_.call_row(ids.locations[calls.site[row]], ids.functions[calls.callee[row]]);
    add_checked(sum.calls.count[edge], calls.count[row]);
    add_row_costs(calls.costs, row, ids.events, sum.calls.costs, edge);
  }
  const JumpEdges& jumps = thread.jumps;
  for (std::size_t row = 0; row < jumps.source.size(); ++row) {
    const std::uint32_t edge =
        assembler_.jump_row(ids.locations[jumps.source[row]], ids.locations[jumps.target[row]]);
    add_checked(sum.jumps.taken[edge], jumps.taken[row]);
    add_checked(sum.jumps.not_taken[edge], jumps.not_taken[row]);
    sum.jumps.conditional[edge] |= jumps.conditional[row];
  }
}

void ProfileSum::add_caveat(const std::string& caveat) {
  if (caveats_.insert(caveat).second) sum_.caveats.push_back(caveat);
}

Profile ProfileSum::take() {
  for (const std::string& caveat : ranks_.store(sum_)) add_caveat(caveat);
  // Sums of ranks are summed again, and could not tell how many commands they share.
  if (has_uncounted_commands_ || (commands_.size() > 1 && !sum_.ranks.empty())) {
    sum_.command += kOtherCommands;
  } else if (commands_.size() > 1) {
    sum_.command += format_text(" (and {})", counted(commands_.size() - 1, "other", "others"));
  }
  const std::optional<TimingEvents> timing = find_timing_events(sum_);
  if (timing && parts_of_event_[timing->instructions] != parts_of_event_[timing->time]) {
    add_caveat(
        format_text("It sums {} counted and {} sampled runs, so times per call and Ir/ns are off "
                    "by that ratio.",
                    parts_of_event_[timing->instructions], parts_of_event_[timing->time]));
  }
  return std::move(sum_);
}

}  // namespace callscope
