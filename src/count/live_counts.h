// Takes counts from threads that go on running.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "count/control.h"
#include "count/destination.h"

namespace callscope::count {

struct LiveSpace {
  std::shared_ptr<AddressSpace> ended_threads;
  std::vector<std::string> jitdump_paths;
  std::vector<shared::SlotId> threads;
};

// It is alive, and has not gone on natively after an exec.
bool is_still_counted(const shared::ThreadHeader& thread);
// Waits a short while for a thread that was interrupted. A debugger may keep it from settling.
void wait_until_settled(const shared::ThreadHeader& thread,
                        std::chrono::steady_clock::time_point deadline);

// Holds all the threads still, and moves their counts and those of the ended ones out.
std::vector<AddressSpace> take_counts(const SharedFile& file, const std::vector<LiveSpace>& spaces);

// All but the command.
ProcessStatus status_of(const SharedFile& file, const LiveSpace& space);

void pause_space(const SharedFile& file, const LiveSpace& space, bool paused);

}  // namespace callscope::count
