#include "profile/profile_check.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace callscope {
namespace {

// Apart, so that the checks stay small enough to inline.
[[noreturn, gnu::noinline]] void refuse(const char* cause) { throw Error("{}", cause); }

void require(bool holds, const char* otherwise) {
  if (!holds) refuse(otherwise);
}

void require_below(const std::vector<std::uint32_t>& ids, std::size_t count,
                   const char* otherwise) {
  require(std::ranges::all_of(ids, [&](std::uint32_t id) { return id < count; }), otherwise);
}

// Adds a column to a total, and returns the column's own sum.
std::uint64_t add_column(const std::vector<std::uint64_t>& column, std::uint64_t& total) {
  std::uint64_t sum = total;
  for (const std::uint64_t value : column) {
    require(!__builtin_add_overflow(sum, value, &sum), "a total does not fit in 64 bits");
  }
  return sum - std::exchange(total, sum);
}

void check_code(const Profile& profile) {
  const auto require_string = [count = profile.strings.size()](StringId id) {
    require(id < count, "a name or path is missing");
  };
  for (const Object& object : profile.objects) {
    require_string(std::max(object.path, object.build_id));
  }
  for (const Function& function : profile.functions) {
    require_string(std::max(function.name, function.file));
    require(function.object < profile.objects.size(), "a function's object is missing");
    require(function.kind <= FunctionKind::kInlined, "a function is of an unknown kind");
  }
  for (std::size_t id = 0; id < profile.inline_frames.size(); ++id) {
    const InlineFrame& frame = profile.inline_frames[id];
    require_string(std::max(frame.name, frame.call_file));
    require(frame.outer == kNoId || frame.outer < id, "an inline frame comes before its outer one");
  }
  for (const Location& location : profile.locations) {
    require_string(location.file);
    require(location.function < profile.functions.size(), "a location's function is missing");
    require(location.inline_frame == kNoId || location.inline_frame < profile.inline_frames.size(),
            "a location's inline frame is missing");
  }
  for (const Process& process : profile.processes) require_string(process.command);
  for (const Thread& thread : profile.threads) require_string(thread.name);
}

void check_thread_ids(const Profile& profile, const Thread& thread) {
  const std::size_t locations = profile.locations.size();
  const std::size_t functions = profile.functions.size();
  require(thread.process < profile.processes.size(), "a thread's process is missing");
  require_below(thread.self.location, locations, "a cost's location is missing");
  require_below(thread.contexts.function, functions, "a context's function is missing");
  require_below(thread.calls.site, locations, "a call's site is missing");
  require_below(thread.calls.callee, functions, "a call's callee is missing");
  require_below(thread.jumps.source, locations, "a jump's source is missing");
  require_below(thread.jumps.target, locations, "a jump's target is missing");
  const std::size_t contexts = thread.contexts.parent.size();
  require_below(thread.guesses.context, contexts, "a guess's context is missing");
  require_below(thread.timeline.context, contexts, "a sample's context is missing");
  for (const FrameMethod method : thread.guesses.method) {
    require(is_guess(method) && method <= kLastFrameMethod, "a guess is of an unknown kind");
  }
  for (std::size_t id = 0; id < thread.contexts.parent.size(); ++id) {
    const ContextId parent = thread.contexts.parent[id];
    require(parent == kNoId || parent < id, "a context comes before its parent");
  }
}

void check_ranks(const Profile& profile) {
  for (const EventRank& rank : profile.ranks) {
    require(rank.event < profile.events.size(), "a rank's event is missing");
  }
  for (const Spread& spread : profile.spreads) {
    require(spread.event < profile.events.size(), "a spread's event is missing");
    require(spread.function == kNoId || spread.function < profile.functions.size(),
            "a spread's function is missing");
    require(spread.measure <= kMeasures.back(), "a spread is of an unknown kind");
    require(spread.least <= spread.most && spread.most <= spread.sum,
            "a spread's least, most and sum are out of order");
  }
}

void check_counts(const Profile& profile) {
  std::uint64_t calls = 0;
  std::uint64_t jumps = 0;
  for (const Thread& thread : profile.threads) {
    add_column(thread.contexts.calls, calls);
    add_column(thread.calls.count, calls);
    add_column(thread.jumps.taken, jumps);
    add_column(thread.jumps.not_taken, jumps);
  }
}

void check_costs(const Profile& profile, std::size_t event) {
  std::uint64_t by_location = 0;
  std::uint64_t by_context = 0;
  std::vector<std::uint64_t> into_function(profile.functions.size());
  for (const Thread& thread : profile.threads) {
    const std::uint64_t self = add_column(thread.self.costs[event], by_location);
    const std::uint64_t stacks = add_column(thread.contexts.costs[event], by_context);
    // A thread may have no stacks, as when it comes from a format that holds none.
    if (self != stacks && !thread.contexts.parent.empty()) {
      throw Error("thread {} has {} {} by instruction but {} by stack", thread.tid, self,
                  profile.events[event].name, stacks);
    }
    for (std::size_t row = 0; row < thread.calls.callee.size(); ++row) {
      std::uint64_t& sum = into_function[thread.calls.callee[row]];
      require(!__builtin_add_overflow(sum, thread.calls.costs[event][row], &sum),
              "the cost of a function's calls does not fit in 64 bits");
    }
  }
}

}  // namespace

void check_profile(const Profile& profile) {
  require(!profile.events.empty(), "it has no events");
  for (const Event& event : profile.events) require(!event.name.empty(), "an event has no name");
  check_code(profile);
  for (const Thread& thread : profile.threads) check_thread_ids(profile, thread);
  check_ranks(profile);
  check_counts(profile);
  for (std::size_t event = 0; event < profile.events.size(); ++event) check_costs(profile, event);
}

}  // namespace callscope
