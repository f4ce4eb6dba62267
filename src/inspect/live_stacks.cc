// Each thread is disturbed no more than its stack demands:
//   1. A blocked thread is read as it lies, without a stop.
//   2. Any other stops while the top of its stack is copied, and is unwound afterwards.
//   3. If that copy does not suffice, it stops again and is unwound in place.
#include <map>

#include "inspect/blocked_thread.h"
#include "inspect/jit_files.h"
#include "inspect/live_objects.h"
#include "inspect/process_stacks.h"
#include "inspect/thread_stops.h"
#include "support/whole_file.h"

namespace callscope {
namespace {

class LiveCapture {
 public:
  LiveCapture(const StackRequest& request, ProcessStacks& result)
      : request_(request), result_(result), objects_(request.search) {}

  void capture(const std::vector<pid_t>& tids) {
    constexpr int kMostRounds = 3;
    std::vector<pid_t> wanted = tids;
    // A stack may lead into a library that was loaded after the mappings were read.
    for (int round = 0; round < kMostRounds && !wanted.empty() && read_mappings(tids); ++round) {
      capture_round(wanted);
      std::erase_if(wanted, [this](pid_t tid) { return !may_need_new_mappings(threads_[tid]); });
    }
    for (const pid_t tid : tids) {
      ThreadStack& thread = threads_[tid];
      if (thread.stack.frames.empty() && thread.failure.empty()) continue;  // It has ended.
      thread.tid = tid;
      if (request_.wants_thread_names) thread.name = thread_name(tid);
      result_.threads.push_back(std::move(thread));
    }
    read_jit_names();
  }

 private:
  static bool may_need_new_mappings(const ThreadStack& thread) {
    const auto is_astray = [](const UnwoundFrame& frame) { return !frame.is_in_code; };
    return thread.stack.end == StackEnd::kBadReturnAddress ||
           std::any_of(thread.stack.frames.begin(), thread.stack.frames.end(), is_astray);
  }

  // False if they have not changed.
  bool read_mappings(const std::vector<pid_t>& tids) {
    for (const pid_t tid : tids) {
      std::optional<std::string> maps = read_whole_file(format_text("/proc/{}/maps", tid));
      if (!maps && (errno == EACCES || errno == EPERM) && maps_.empty()) {
        throw Error("cannot inspect process {}: {}.", result_.pid, explain_trace_refusal(tid));
      }
      if (!maps || maps->empty()) continue;
      if (*maps == maps_) return false;
      maps_ = std::move(*maps);
      living_tid_ = tid;
      mappings_ = parse_mappings(maps_);
      result_.architecture = &architecture_of_process(mappings_);
      result_.earlier_spaces.push_back(
          std::exchange(result_.space, objects_.address_space_of(tid, mappings_)));
      return true;
    }
    return false;
  }

  void unwind(pid_t tid, const Architecture& architecture, const Registers& registers,
              Memory& memory) {
    Unwinder(architecture, result_.space, memory, request_.unwinding, threads_[tid].stack)
        .unwind(registers);
  }

  bool capture_blocked(pid_t tid) {
    const bool has_stayed = look_at_blocked(tid, *result_.architecture, [&](const Registers& few) {
      memory_.start(tid, mappings_);
      unwind(tid, *result_.architecture, few, memory_);
    });
    UnwoundStack& stack = threads_[tid].stack;
    if (!has_stayed) stack = {};
    return has_stayed;
  }

  // Running threads stop together, since each may have to wait for a processor. Blocked ones wake
  // at once, so they go a few at a time and none waits long for the others.
  void visit_stopped(std::span<const pid_t> running, std::span<const pid_t> blocked,
                     const std::function<void(const StoppedThread&)>& visit) {
    constexpr std::size_t kFewThreads = 2;
    if (running.empty() && blocked.empty()) return;
    run_shielded([&] {
      bool has_waited_in_vain = false;
      for (std::span<const pid_t> batch = running; !batch.empty() || !blocked.empty();) {
        for (const auto& [tid, error] :
             visit_stopped_threads(batch, {.spinning = std::chrono::microseconds(100)}, visit)) {
          has_waited_in_vain |= error == ETIMEDOUT;
          threads_[tid].failure = error == ETIMEDOUT
                                      ? "it does not stop, as in an uninterruptible sleep"
                                      : explain_trace_refusal(tid);
        }
        batch = has_waited_in_vain ? blocked : blocked.first(std::min(kFewThreads, blocked.size()));
        blocked = blocked.subspan(batch.size());
      }
    });
  }

  void capture_round(const std::vector<pid_t>& tids) {
    constexpr std::size_t kCopiedBytes = 128U << 10U;
    std::vector<pid_t> running;
    std::vector<pid_t> blocked;
    for (const pid_t tid : tids) {
      if (!capture_blocked(tid)) {
        running.push_back(tid);
      } else if (threads_[tid].stack.end == StackEnd::kUnknownRegister) {
        blocked.push_back(tid);
      }
    }

    std::deque<std::pair<StoppedThread, LiveMemory>> copies;
    visit_stopped(running, blocked, [&](const StoppedThread& thread) {
      LiveMemory& copy = copies.emplace_back(thread, LiveMemory()).second;
      copy.start(thread.tid, mappings_);
      copy.freeze_stack(thread.registers[thread.architecture->stack_pointer], kCopiedBytes);
    });
    std::vector<pid_t> deep;
    for (auto& [thread, copy] : copies) {
      unwind(thread.tid, *thread.architecture, thread.registers, copy);
      if (copy.has_missed() && !threads_[thread.tid].stack.is_whole()) deep.push_back(thread.tid);
    }

    visit_stopped(deep, {}, [&](const StoppedThread& thread) {
      memory_.start(thread.tid, mappings_);
      unwind(thread.tid, *thread.architecture, thread.registers, memory_);
    });
  }

  void read_jit_names() {
    const auto runs_generated_code = [](const ThreadStack& thread) {
      return std::any_of(thread.stack.frames.begin(), thread.stack.frames.end(),
                         [](const auto& frame) { return frame.object == nullptr; });
    };
    if (std::none_of(result_.threads.begin(), result_.threads.end(), runs_generated_code)) return;
    result_.jit_names.add_perf_map(PerfMapPlace::of_running(living_tid_).read());
    for (const MemoryMapping& mapping : mappings_) {
      if (!is_jitdump(mapping.path)) continue;
      result_.jit_names.add_jitdump(read_held_file(hold_jitdump(living_tid_, mapping.path)));
    }
  }

  const StackRequest& request_;
  ProcessStacks& result_;
  LiveObjects objects_;
  pid_t living_tid_ = 0;
  std::string maps_;
  std::vector<MemoryMapping> mappings_;
  LiveMemory memory_;
  std::map<pid_t, ThreadStack> threads_;
};

}  // namespace

ProcessStacks stacks_of_process(pid_t id, const StackRequest& request) {
  ProcessStacks result;
  result.pid = process_of_thread(id);
  if (result.pid == 0) throw Error("there is no process {}. Check its id.", id);
  if (result.pid == getpid()) throw Error("process {} is callscope itself. Check its id.", id);
  LiveCapture(request, result)
      .capture(request.only_one_thread ? std::vector{id} : list_threads(id));
  if (result.threads.empty()) {
    throw Error("process {} has no stacks: it has ended, or is a kernel thread.", id);
  }
  if (std::all_of(result.threads.begin(), result.threads.end(),
                  [](const ThreadStack& thread) { return thread.stack.frames.empty(); })) {
    throw Error("cannot stop process {}: {}.", id, result.threads.front().failure);
  }
  return result;
}

}  // namespace callscope
