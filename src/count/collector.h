// Serves the engines of a process tree, and hands their counts to a destination. Slow work goes to
// a second thread, so that no program waits behind another's end.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "count/live_counts.h"
#include "count/object_registry.h"
#include "count/shared_file.h"
#include "count/work_queue.h"

namespace callscope::count {

// A thread of its own refers to it, so it must live until the process ends.
class Collector {
 public:
  Collector(SharedFile& file, ObjectRegistry& objects, Destination& destination);

  // Returns when process `pid` has ended and, in place of Valgrind, every other one too. Throws
  // Error if that process's engine failed.
  void collect(int pid);

 private:
  using SpacePointer = std::shared_ptr<AddressSpace>;

  [[nodiscard]] bool is_valgrind() const {
    return session_.settings.persona != shared::Persona::kCallscope;
  }
  [[nodiscard]] std::vector<shared::SlotId> slots_in(
      std::initializer_list<shared::SlotState> states) const;
  [[nodiscard]] std::vector<shared::SlotId> running_threads() const;
  [[nodiscard]] std::vector<shared::SlotId> all_threads() const;
  void watch();
  void wait_for_starting_children();
  void outlive_children();
  void serve();
  void allocate_next_nodes(shared::SlotId log);
  void answer(shared::SlotId slot);
  void describe_object(shared::ThreadHeader& thread);
  void give_up_counts(shared::SlotId slot, const shared::ThreadHeader& thread);
  void obey(const ControlCall& call);
  std::string carry_out(const ControlCall& call, const std::vector<LiveSpace>& spaces);
  LiveSpace live_space(shared::SlotId log);
  const SpacePointer& space_of(shared::SlotId log);
  shared::SlotId log_of(shared::SlotId thread);
  void take_thread(shared::SlotId slot);
  void end_spaces(const std::vector<shared::SlotId>& logs);
  void close_session();

  SharedFile& file_;
  shared::Session& session_;
  ObjectRegistry& objects_;
  Destination& destination_;
  ControlListener listener_;
  std::mutex calls_mutex_;
  std::vector<ControlCall> calls_;
  std::map<shared::SlotId, SpacePointer> spaces_;
  std::map<shared::SlotId, shared::SlotId> log_of_thread_;
  int command_pid_ = 0;
  std::atomic<bool> has_ended_ = false;
  std::optional<std::string> failure_;
  WorkQueue work_;
};

}  // namespace callscope::count
