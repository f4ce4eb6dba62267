#include "count/live_counts.h"

#include <numeric>
#include <thread>

#include "support/task_status.h"

namespace callscope::count {

namespace {

bool is_alive(const shared::ThreadHeader& thread) {
  return read_task_status(thread.pid, thread.tid).is_alive();
}

}  // namespace

bool is_still_counted(const shared::ThreadHeader& thread) {
  return thread.uncounted_exec[0] == '\0' && is_alive(thread);
}

void wait_until_settled(const shared::ThreadHeader& thread,
                        std::chrono::steady_clock::time_point deadline) {
  while (thread.settled == 0 && !thread.is_final && std::chrono::steady_clock::now() < deadline &&
         is_alive(thread)) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

std::vector<AddressSpace> take_counts(const SharedFile& file,
                                      const std::vector<LiveSpace>& spaces) {
  std::vector<Mapped<shared::ThreadHeader>> held;
  for (const LiveSpace& space : spaces) {
    for (const shared::SlotId slot : space.threads) {
      shared::ThreadHeader& thread = *held.emplace_back(file.map<shared::ThreadHeader>(slot));
      thread.is_held = 1;
      thread.interrupt(shared::kHeld);
    }
  }
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  for (const auto& thread : held) wait_until_settled(*thread, deadline);

  std::vector<AddressSpace> taken;
  auto next_held = held.begin();
  for (const LiveSpace& space : spaces) {
    AddressSpace& copy = taken.emplace_back(
        AddressSpace{space.ended_threads->log, std::exchange(space.ended_threads->threads, {}),
                     space.jitdump_paths});
    for (const shared::SlotId slot : space.threads) {
      shared::ThreadHeader& thread = **next_held++;
      // It was seen settled, and has only woken to look at `is_held` if it is not so now.
      const bool was_settled = std::chrono::steady_clock::now() < deadline && is_alive(thread);
      copy.threads.push_back(drain_thread(file, slot, copy.log->own().sizes));
      copy.threads.back().is_settled |= was_settled;
      ++thread.drains;
    }
  }
  for (const auto& thread : held) {
    thread->is_held = 0;
    wake_waiters(&thread->is_held);
  }
  return taken;
}

ProcessStatus status_of(const SharedFile& file, const LiveSpace& space) {
  const shared::Log& log = space.ended_threads->log->own();
  ProcessStatus status;
  status.pid = log.pid;
  status.is_paused = log.is_paused;
  for (const ThreadRecord& ended : space.ended_threads->threads) {
    status.instructions =
        std::accumulate(ended.costs[0].begin(), ended.costs[0].end(), status.instructions);
  }
  for (const shared::SlotId slot : space.threads) {
    if (is_still_counted(*file.map<shared::ThreadHeader>(slot))) ++status.threads;
    status.instructions += peek_instructions(file, slot, log.sizes);
  }
  return status;
}

void pause_space(const SharedFile& file, const LiveSpace& space, bool paused) {
  file.map<shared::Log>(space.ended_threads->log->slot())->is_paused = paused;
  for (const shared::SlotId slot : space.threads) {
    file.map<shared::ThreadHeader>(slot)->interrupt(shared::kVariantChanged);
  }
}

}  // namespace callscope::count
