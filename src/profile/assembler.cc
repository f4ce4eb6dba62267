#include "profile/assembler.h"

#include <algorithm>

#include "support/error.h"

namespace callscope {

void refuse_large_sum() { throw Error("a total does not fit in 64 bits. Check the numbers."); }

void ProfileAssembler::refuse_growth() {
  throw Error("it needs far more memory than a real profile of its size. Keep fewer events.");
}

std::size_t ProfileAssembler::event(const Event& event) {
  std::vector<Event>& events = profile_.events;
  const auto found = std::ranges::find(events, event.name, &Event::name);
  if (found != events.end()) return static_cast<std::size_t>(found - events.begin());
  if (events.size() == kMostEvents) {
    throw Error("it is past the limit of {} events. Keep fewer.", kMostEvents);
  }
  events.push_back(event);
  for (Thread& thread : profile_.threads) add_cost_columns(thread);
  return events.size() - 1;
}

void ProfileAssembler::add_cost_columns(Thread& thread) const {
  const auto add = [&](CostColumns& costs, std::size_t rows) {
    costs.resize(profile_.events.size(), std::vector<std::uint64_t>(rows));
  };
  add(thread.self.costs, thread.self.location.size());
  add(thread.contexts.costs, thread.contexts.parent.size());
  add(thread.calls.costs, thread.calls.site.size());
}

ObjectId ProfileAssembler::object(const Object& object) {
  const auto [entry, is_new] =
      objects_.try_emplace({object.path, object.build_id}, objects_.size());
  if (is_new) profile_.objects.push_back(object);
  return entry->second;
}

LocationId ProfileAssembler::location(const Location& location) {
  const ByContent by_content{&profile_.locations};
  while (locations_.size() <= location.function) locations_.emplace_back(0, by_content, by_content);
  return *locations_[location.function].lazy_emplace(location, [&](const auto& construct) {
    construct(static_cast<LocationId>(profile_.locations.size()));
    profile_.locations.push_back(location);
  });
}

Thread& ProfileAssembler::select_thread(const Process& process, std::uint32_t tid, StringId name,
                                        bool has_stacks) {
  const auto [known_process, is_new_process] =
      processes_.try_emplace({process.pid, process.command}, processes_.size());
  if (is_new_process) profile_.processes.push_back(process);
  const auto [known, is_new] =
      threads_.try_emplace({known_process->second, tid, has_stacks}, threads_.size());
  thread_ = known->second;
  if (is_new) {
    Thread& thread = profile_.threads.emplace_back();
    thread.process = known_process->second;
    thread.tid = tid;
    thread.name = name;
    add_cost_columns(thread);
    rows_of_thread_.emplace_back();
    constexpr std::uint64_t kRowsLikeAThread = 16;
    rows_ += kRowsLikeAThread;
  }
  return thread();
}

std::vector<Thread> ProfileAssembler::take_threads() {
  first_self_rows_ = first_call_rows_ = first_jump_rows_ = {};
  processes_.clear();
  threads_.clear();
  rows_of_thread_.clear();
  rows_ = 0;
  profile_.processes.clear();
  return std::exchange(profile_.threads, {});
}

void ProfileAssembler::add_row(CostColumns& costs) {
  if (++rows_ >= kNoId) throw Error("it is past the limit of 2^32 rows. Record less.");
  for (std::vector<std::uint64_t>& column : costs) column.push_back(0);
}

ProfileAssembler::FoundRow ProfileAssembler::find_row(RowOfPair& rows, std::uint32_t first,
                                                      std::uint32_t second, std::size_t row_count,
                                                      CostColumns& costs) {
  const auto [entry, is_new] = rows.try_emplace(pair_key(first, second), row_count);
  if (is_new) add_row(costs);
  return {entry->second, is_new};
}

ProfileAssembler::FoundRow ProfileAssembler::find_row_at(LocationId location,
                                                         std::vector<std::uint32_t>& first_rows,
                                                         RowOfPair& rows, std::uint32_t second,
                                                         const std::vector<std::uint32_t>& seconds,
                                                         CostColumns& costs) {
  if (thread_ == 0) {
    while (first_rows.size() <= location) first_rows.push_back(kNoId);
    std::uint32_t& row = first_rows[location];
    if (row == kNoId) {
      add_row(costs);
      return {row = static_cast<std::uint32_t>(seconds.size()), true};
    }
    if (seconds[row] == second) return {row, false};
  }
  return find_row(rows, location, second, seconds.size(), costs);
}

std::uint32_t ProfileAssembler::self_row(LocationId location) {
  LocationCosts& self = thread().self;
  const auto [row, is_new] = find_row_at(location, first_self_rows_, rows_of_thread_[thread_].self,
                                         location, self.location, self.costs);
  if (is_new) self.location.push_back(location);
  return row;
}

std::uint32_t ProfileAssembler::call_row(LocationId site, FunctionId callee) {
  CallEdges& calls = thread().calls;
  const auto [row, is_new] = find_row_at(site, first_call_rows_, rows_of_thread_[thread_].calls,
                                         callee, calls.callee, calls.costs);
  if (is_new) {
    calls.site.push_back(site);
    calls.callee.push_back(callee);
    calls.count.push_back(0);
  }
  return row;
}

std::uint32_t ProfileAssembler::jump_row(LocationId source, LocationId target) {
  JumpEdges& jumps = thread().jumps;
  CostColumns no_costs;
  const auto [row, is_new] = find_row_at(source, first_jump_rows_, rows_of_thread_[thread_].jumps,
                                         target, jumps.target, no_costs);
  if (is_new) {
    jumps.source.push_back(source);
    jumps.target.push_back(target);
    jumps.taken.push_back(0);
    jumps.not_taken.push_back(0);
    jumps.conditional.push_back(0);
  }
  return row;
}

ContextId ProfileAssembler::context(ContextId parent, FunctionId function, FrameMethod method) {
  ThreadRows& rows = rows_of_thread_[thread_];
  ContextTree& tree = thread().contexts;
  const auto [row, is_new] =
      find_row(is_guess(method) ? rows.guessed_contexts[method] : rows.contexts, parent, function,
               tree.parent.size(), tree.costs);
  if (is_new) {
    tree.parent.push_back(parent);
    tree.function.push_back(function);
    tree.calls.push_back(0);
  }
  if (is_new && is_guess(method)) {
    thread().guesses.context.push_back(row);
    thread().guesses.method.push_back(method);
  }
  return row;
}

}  // namespace callscope
