// The processes and threads of a recording as they are at the time of the current record.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <deque>

#include "inspect/live_objects.h"
#include "sample/sample_tree.h"

namespace callscope::sample {

// One program image.
struct TrackedProcess {
  pid_t pid = 0;
  pid_t parent_pid = 0;
  std::string command = {};
  bool has_command_line = false;  // Otherwise `command` is the program's short name.
  bool has_run = true;            // False while the kernel is still loading the program.
  AddressSpace space = {};
  std::uint32_t space_version = 0;  // Rises when an address may have changed its meaning.
  std::uint32_t losses_seen = 0;
  std::shared_ptr<JitCode> jit = {};
  std::shared_ptr<JitCode> inherited_jit = {};
};

// A stack that has its place in the SampleTree.
struct BookedStack {
  NodeId node = kNoId;
  bool is_whole = false;
  bool is_guessed = false;
};

struct KnownFrame {
  std::uint64_t pc;
  std::uint64_t frame_address;
  NodeId node;
  FrameMethod link;
  bool is_return_address;
  std::uint8_t repeats = 0;  // In how many stacks in a row it has stayed, as far as that matters.
};

// A whole stack of a thread, the outermost frame first.
struct KnownStack {
  std::vector<KnownFrame> frames;
  std::uint64_t time = 0;
  std::uint32_t space_version = 0;
};

// An incomplete stack that waits for the thread's next whole one.
struct OpenStack {
  std::uint64_t time;
  std::uint64_t reaches_to;  // The address of its outermost frame.
  bool is_closed = false;
  NodeId outer = kNoId;  // The frames that the whole stacks around it share.
};

// The calls in a stack that the code does not prove, such as indirect ones.
struct Doubts {
  std::size_t count = 0;
  std::uint64_t hash = 0;

  bool operator==(const Doubts&) const = default;
};

struct TrackedThread {
  pid_t tid = 0;
  std::shared_ptr<TrackedProcess> process = {};
  std::string name = {};
  std::uint64_t ended_at = 0;
  // These refer to the current SampleTree.
  std::uint32_t row = kNoId;
  BookedStack last_sample = {};
  KnownStack last_stack = {};
  KnownStack deep_stack = {};  // The deepest of those read from the running thread.
  std::vector<OpenStack> open_stacks = {};
  std::uint64_t next_read = 0;
  Doubts accepted_doubts = {};
  Doubts last_doubts = {};
  unsigned reads_with_last_doubts = 0;
  std::uint64_t last_counted_read = 0;
};

class TaskTable {
 public:
  // `live` is null unless the processes are running on this machine now.
  explicit TaskTable(LiveObjects* live);

  // Adds it if it is unknown, from /proc if possible. Valid until the next event of that thread.
  TrackedThread& thread(pid_t pid, pid_t tid);
  TrackedThread* find(pid_t tid);
  // Adds a running process with all its threads.
  void adopt(pid_t pid);
  void reload(TrackedThread& thread);

  void on_fork(pid_t pid, pid_t tid, pid_t parent_pid, pid_t parent_tid, bool copies_mappings);
  void on_exec(pid_t pid, pid_t tid, std::string_view name);
  void on_mapping(pid_t pid, pid_t tid, std::string_view path, CodeMapping mapping);
  void on_exit(pid_t tid, std::uint64_t time);
  // Records of mappings were lost, so /proc has to be asked again.
  void on_loss() { ++losses_; }

  const std::shared_ptr<JitCode>& jit_of(TrackedProcess& process);
  void complete_command_line(TrackedThread& thread) const;
  [[nodiscard]] bool is_live() const { return live_ != nullptr; }
  [[nodiscard]] absl::node_hash_map<pid_t, TrackedThread>& threads() { return threads_; }

 private:
  std::shared_ptr<TrackedProcess> add_process(TrackedProcess process);

  LiveObjects* live_;
  std::uint64_t started_at_;
  absl::node_hash_map<pid_t, TrackedThread> threads_;
  absl::flat_hash_map<pid_t, std::weak_ptr<TrackedProcess>> processes_;
  std::deque<std::pair<std::uint64_t, pid_t>> ended_;
  std::uint32_t losses_ = 0;
};

}  // namespace callscope::sample
