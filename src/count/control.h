// How `callscope control` talks to a collector: one message each way, over a local socket that
// only the same user and root may use.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/file_descriptor.h"

namespace callscope::count {

enum class ControlAction : std::uint8_t { kDump, kZero, kOn, kOff, kStatus };

// The answer to kStatus is one of these for each process.
struct ProcessStatus {
  int pid = 0;
  std::uint32_t threads = 0;
  bool is_paused = false;
  std::uint64_t instructions = 0;  // Since the last dump or zero.
  std::string command;
};
std::string encode_status(const ProcessStatus& status);
std::vector<ProcessStatus> decode_statuses(const std::string& answer);

// The collector's side.
struct ControlCall {
  ControlAction action;
  int pid;
  std::string label;  // Of a dump.
  std::shared_ptr<FileDescriptor> connection;

  void answer(bool succeeded, const std::string& text) const;
};

class ControlListener {
 public:
  // Where sockets are forbidden it has no descriptor, and the session goes on without.
  explicit ControlListener(std::uint64_t session_inode);

  [[nodiscard]] int descriptor() const { return socket_.get(); }
  [[nodiscard]] std::optional<ControlCall> accept_call() const;

 private:
  FileDescriptor socket_;
};

// The user's side. These throw Error.
// `pid` is that of `callscope count`, or of any process that it runs.
std::string send_control(int pid, ControlAction action, const std::string& label = {});
// All processes that run under `callscope valgrind --tool=callgrind` for this user.
std::vector<ProcessStatus> list_callgrind_processes();

}  // namespace callscope::count
