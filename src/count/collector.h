// Serves the engines of a process tree, and turns their counters into a profile. Slow work goes to
// a second thread, so that no program waits behind another's end.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "count/object_registry.h"
#include "count/profile_builder.h"
#include "count/shared_file.h"
#include "count/work_queue.h"

namespace callscope::count {

class Collector {
 public:
  Collector(SharedFile& file, const DebugSearch& search, std::string command);

  // Returns when process `pid` has ended. Throws Error if its engine failed.
  Profile collect(int pid);

 private:
  using SpacePointer = std::shared_ptr<AddressSpace>;

  [[nodiscard]] std::vector<shared::SlotId> slots_in(
      std::initializer_list<shared::SlotState> states) const;
  void serve();
  void answer(shared::SlotId slot);
  const SpacePointer& space_of(shared::SlotId log);
  shared::SlotId log_of(shared::SlotId thread);
  void take_thread(shared::SlotId slot);
  void end_spaces(const std::vector<shared::SlotId>& logs);
  void close_session();

  SharedFile& file_;
  shared::Session& session_;
  ObjectRegistry objects_;
  ProfileBuilder builder_;
  std::map<shared::SlotId, SpacePointer> spaces_;
  std::map<shared::SlotId, shared::SlotId> log_of_thread_;
  int command_pid_ = 0;
  std::optional<std::string> failure_;
  WorkQueue work_;
};

}  // namespace callscope::count
