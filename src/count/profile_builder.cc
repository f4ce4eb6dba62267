#include "count/profile_builder.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>

#include "count/context_rows.h"
#include "count/instruction_rows.h"
#include "count/killed_threads.h"
#include "support/background.h"
#include "support/error.h"
#include "symbols/profile_naming.h"

namespace callscope::count {
namespace {

constexpr std::size_t kNodesWorthAThread = 10'000;

// A forked child runs code that its ancestors named.
void add_perf_maps(JitNames& names, const LogView& log, std::uint64_t session_start) {
  std::vector<int> pids;
  for (const LogView* view = &log; view != nullptr; view = view->parent())
    pids.insert(pids.begin(), view->own().pid);
  for (const int pid : pids)
    names.add_perf_map(read_jit_file(format_text("/tmp/perf-{}.map", pid), session_start));
}

std::string list_some(const std::vector<std::string>& items) {
  constexpr std::size_t kShown = 3;
  std::string text = absl::StrJoin(std::span(items).first(std::min(items.size(), kShown)), ", ");
  if (items.size() > kShown) text += format_text(" and {} more", items.size() - kShown);
  return text;
}

}  // namespace

ProfileBuilder::ProfileBuilder(const ObjectRegistry& registry, const shared::Session& session,
                               std::string command)
    : session_(session), columns_(session.settings), names_(profile_, registry) {
  profile_.command = std::move(command);
  profile_.events = columns_.events();
}

void ProfileBuilder::add(AddressSpace space) {
  JitNames jit_names;
  add_perf_maps(jit_names, *space.log, session_.started_at);
  for (const std::string& path : space.jitdump_paths)
    jit_names.add_jitdump(read_jit_file(path, session_.started_at));
  LogNames names(names_, *space.log, std::move(jit_names));
  InstructionRows instructions(names, columns_);
  ContextRows contexts(names);

  std::ranges::sort(space.threads, {}, &ThreadRecord::serial);
  const ProcessId first_process = profile_.processes.size();
  for (ThreadRecord& stored : space.threads) {
    ThreadRecord record = std::move(stored);
    if (!record.uncounted_exec.empty()) add_caveat(record.uncounted_exec);
    if (record.nodes.empty()) continue;
    Thread& thread = profile_.threads.emplace_back();
    thread_serials_.push_back(record.serial);
    thread.process = process_for(record, *space.log, first_process);
    thread.tid = record.tid;
    thread.name = profile_.strings.intern(record.name);
    instructions.take_calls(record);
    if (!record.is_settled) {
      instructions.fill(record.edges, thread);
      reconcile(record, thread.self, profile_, names);
    }
    contexts.name_callees(record);
    auto tree = in_background_if(record.nodes.size() > kNodesWorthAThread,
                                 [&] { contexts.fill_tree(record, thread.contexts); });
    if (record.is_settled) instructions.fill(record.edges, thread);
    tree.get();
    contexts.fill_calls(thread.calls);
    const std::string label = format_text("{} ({})", record.name, record.tid);
    if (space.is_still_running && record.tid == record.pid) still_running_.push_back(label);
    if (!space.is_still_running && !record.is_settled) killed_.push_back(label);
  }
  merged_instructions_ += contexts.merged_instructions();
}

// A child of vfork has its parent's log until it calls exec.
ProcessId ProfileBuilder::process_for(const ThreadRecord& thread, const LogView& log,
                                      ProcessId first_of_log) {
  const auto pid = static_cast<std::uint32_t>(thread.pid);
  for (const ProcessId candidate :
       {first_of_log, static_cast<ProcessId>(profile_.processes.size() - 1)}) {
    if (candidate >= first_of_log && candidate < profile_.processes.size() &&
        profile_.processes[candidate].pid == pid) {
      return candidate;
    }
  }
  profile_.processes.push_back({pid, static_cast<std::uint32_t>(thread.parent_pid),
                                profile_.strings.intern(text_of(log.own().command))});
  return profile_.processes.size() - 1;
}

void ProfileBuilder::add_caveat(std::string text) {
  if (std::ranges::find(profile_.caveats, text) == profile_.caveats.end())
    profile_.caveats.push_back(std::move(text));
}

// They were added as they ended.
void ProfileBuilder::sort_by_start() {
  std::vector<std::size_t> order(profile_.threads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t thread) { return thread_serials_[thread]; });
  std::vector<Thread> threads;
  std::vector<Process> processes;
  std::vector<ProcessId> new_process(profile_.processes.size(), kNoId);
  for (const std::size_t index : order) {
    Thread& thread = threads.emplace_back(std::move(profile_.threads[index]));
    if (new_process[thread.process] == kNoId) {
      new_process[thread.process] = processes.size();
      processes.push_back(profile_.processes[thread.process]);
    }
    thread.process = new_process[thread.process];
  }
  profile_.threads = std::move(threads);
  profile_.processes = std::move(processes);
}

Profile ProfileBuilder::finish() {
  sort_by_start();
  if (!killed_.empty()) {
    add_caveat(
        format_text("Killed while running, so the instructions since the last call may each lack "
                    "one count: {}.",
                    list_some(killed_)));
  }
  if (!still_running_.empty()) {
    add_caveat(format_text("Still running when the command ended, and counted only up to then: {}.",
                           list_some(still_running_)));
  }
  if (merged_instructions_ != 0) {
    add_caveat(
        format_text("The limit of {} contexts was reached, so the stacks of {} instructions were "
                    "merged under [merged stacks]. "
                    "Self costs and call counts are exact, but inclusive costs lack those. "
                    "--max-contexts sets the limit.",
                    session_.settings.context_limit, merged_instructions_));
  }
  add_source_positions(profile_, names_.files());
  return std::move(profile_);
}

}  // namespace callscope::count
