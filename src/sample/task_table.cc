#include "sample/task_table.h"

#include "sample/clock.h"

namespace callscope::sample {

TaskTable::TaskTable(LiveObjects* live) : live_(live), started_at_(monotonic_now()) {}

std::shared_ptr<TrackedProcess> TaskTable::add_process(TrackedProcess process) {
  auto added = std::make_shared<TrackedProcess>(std::move(process));
  processes_[added->pid] = added;
  return added;
}

TrackedThread* TaskTable::find(pid_t tid) {
  const auto found = threads_.find(tid);
  return found == threads_.end() ? nullptr : &found->second;
}

TrackedThread& TaskTable::thread(pid_t pid, pid_t tid) {
  TrackedThread& thread = threads_[tid];
  if (!thread.process || thread.process->pid != pid) {
    thread = {.tid = tid, .process = processes_[pid].lock()};
    if (is_live()) thread.name = thread_name(tid);
    if (!thread.process) {
      thread.process =
          add_process({.pid = pid, .command = thread.name, .losses_seen = losses_ - 1});
    }
  }
  if (is_live() && thread.process->losses_seen != losses_) reload(thread);
  return thread;
}

void TaskTable::reload(TrackedThread& thread) {
  TrackedProcess& process = *thread.process;
  process.losses_seen = losses_;
  const std::vector<MemoryMapping> mappings = parse_mappings(read_proc_file(thread.tid, "maps"));
  if (mappings.empty()) return;
  if (process.parent_pid == 0) {
    const std::string status = read_proc_file(thread.tid, "status");
    process.parent_pid = static_cast<pid_t>(first_number(status_field(status, "PPid")));
  }
  process.space = live_->address_space_of(thread.tid, mappings);
  ++process.space_version;
  for (const MemoryMapping& mapping : mappings) {
    if (mapping.is_executable && is_jitdump(mapping.path) && !jit_of(process)->has_jitdump()) {
      process.jit->add_jitdump(hold_jitdump(thread.tid, mapping.path));
    }
  }
}

void TaskTable::adopt(pid_t pid) {
  for (const pid_t tid : list_threads(pid)) {
    TrackedThread& added = thread(pid, tid);
    // A main thread that has ended shows no mappings.
    if (tid != pid && added.process->space.mappings().empty()) reload(added);
  }
}

void TaskTable::on_fork(pid_t pid, pid_t tid, pid_t parent_pid, pid_t parent_tid,
                        bool copies_mappings) {
  const TrackedThread& parent = thread(parent_pid, parent_tid);
  TrackedThread child{.tid = tid, .process = parent.process, .name = parent.name};
  if (pid != parent_pid) {
    TrackedProcess process = *parent.process;
    process.pid = pid;
    process.parent_pid = parent_pid;
    if (process.jit) process.inherited_jit = std::exchange(process.jit, nullptr);
    if (!copies_mappings) process.space = {};
    child.process = add_process(std::move(process));
  }
  threads_[tid] = std::move(child);
}

void TaskTable::on_exec(pid_t pid, pid_t tid, std::string_view name) {
  const std::shared_ptr<TrackedProcess> before = processes_[pid].lock();
  threads_[tid] = {.tid = tid,
                   .process = add_process({.pid = pid,
                                           .parent_pid = before ? before->parent_pid : 0,
                                           .command = std::string(name),
                                           .has_run = false,
                                           .losses_seen = losses_}),
                   .name = std::string(name)};
}

void TaskTable::on_mapping(pid_t pid, pid_t tid, std::string_view path, CodeMapping mapping) {
  TrackedProcess& process = *thread(pid, tid).process;
  if (is_jitdump(path))
    return jit_of(process)->add_jitdump(hold_jitdump(is_live() ? tid : 0, std::string(path)));
  // While the process lives, so that its /tmp is within reach.
  if (mapping.object == nullptr && path != "[vsyscall]") jit_of(process);
  if (mapping.object != nullptr || process.space.find(mapping.start) != nullptr)
    ++process.space_version;
  process.space.add(std::move(mapping));
}

// The kernel takes samples of a thread for a while after it has reported its end.
void TaskTable::on_exit(pid_t tid, std::uint64_t time) {
  if (TrackedThread* ending = find(tid)) {
    ending->ended_at = time + 1;
    ended_.emplace_back(ending->ended_at, tid);
  }
  for (; !ended_.empty() && ended_.front().first + kSecond < time; ended_.pop_front()) {
    const auto [ended_at, old_tid] = ended_.front();
    const TrackedThread* old = find(old_tid);
    if (old == nullptr || old->ended_at != ended_at) continue;
    const pid_t pid = old->process->pid;
    threads_.erase(old_tid);
    if (processes_[pid].expired()) processes_.erase(pid);
  }
}

const std::shared_ptr<JitCode>& TaskTable::jit_of(TrackedProcess& process) {
  if (!process.jit) {
    process.jit = std::make_shared<JitCode>(
        is_live() ? PerfMapPlace::of_running(process.pid, started_at_) : PerfMapPlace(process.pid),
        process.inherited_jit);
  }
  return process.jit;
}

void TaskTable::complete_command_line(TrackedThread& thread) const {
  constexpr std::size_t kLongestCommand = 500;
  TrackedProcess& process = *thread.process;
  if (process.has_command_line || !is_live()) return;
  std::string words = read_proc_file(thread.tid, "cmdline").substr(0, kLongestCommand);
  // By now the process may be running the next program.
  if (words.empty() || thread_name(thread.tid) != thread.name) return;
  words.erase(words.find_last_not_of('\0') + 1);
  std::replace(words.begin(), words.end(), '\0', ' ');
  process.command = std::move(words);
  process.has_command_line = true;
}

}  // namespace callscope::sample
