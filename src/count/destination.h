#pragma once

#include <memory>
#include <string>
#include <vector>

#include "count/thread_record.h"

namespace callscope::count {

// What the collector has taken from one address space.
struct AddressSpace {
  std::shared_ptr<const LogView> log;
  std::vector<ThreadRecord> threads;
  std::vector<std::string> jitdump_paths;
  bool is_still_running = false;
  std::size_t allocated_step = 0;  // Of its nodes.
};

// Where a session's counts go. One thread makes all the calls, in order.
class Destination {
 public:
  Destination() = default;
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  // The last counts of an address space that is gone.
  virtual void end(AddressSpace space) = 0;
  // The same for a process that waits for them to be written. Its end() follows.
  virtual void finish(AddressSpace space) { end(std::move(space)); }
  // The counts so far of spaces that go on. Returns the names of the files. With `is_everything`
  // it is about the whole session, so it includes the spaces that have ended.
  virtual std::string dump(std::vector<AddressSpace> spaces, const std::string& reason,
                           bool is_everything) = 0;
  virtual void forget_ended_spaces() {}
  virtual void warn(int pid, std::string text) = 0;
  // As the user should see it.
  [[nodiscard]] virtual std::string command_of(const LogView& log) const {
    return text_of(log.own().command);
  }
};

}  // namespace callscope::count
