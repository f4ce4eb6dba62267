#include "count/collector.h"

#include <poll.h>
#include <sys/syscall.h>

#include <chrono>
#include <fstream>
#include <thread>

#include "support/error.h"

namespace callscope::count {
namespace {

using shared::SlotId;
using shared::SlotState;

constexpr auto kSettlingTime = std::chrono::milliseconds(500);

void wait_for_exit(int pid) {
  const FileDescriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  pollfd ended{process.get(), POLLIN, 0};
  while (process && poll(&ended, 1, -1) < 0) {
  }
}

bool is_alive(const shared::ThreadHeader& thread) {
  std::string status;
  std::getline(std::ifstream(format_text("/proc/{}/task/{}/stat", thread.pid, thread.tid)), status,
               '\0');
  const std::size_t name_end = status.rfind(") ");
  return name_end != std::string::npos && status[name_end + 2] != 'Z' &&
         status[name_end + 2] != 'X';
}

}  // namespace

Collector::Collector(SharedFile& file, const DebugSearch& search, std::string command)
    : file_(file),
      session_(file.session()),
      objects_(session_, search),
      builder_(objects_, session_, std::move(command)) {}

Profile Collector::collect(int pid) {
  command_pid_ = pid;
  const auto has_ended = std::make_shared<std::atomic<bool>>(false);
  std::thread([this, pid, has_ended] {
    wait_for_exit(pid);
    *has_ended = true;
    file_.ring();
  }).detach();
  for (;;) {
    const std::uint32_t doorbell = session_.doorbell;
    if (*has_ended) break;
    serve();
    file_.wait_for_ring(doorbell);
  }
  close_session();
  work_.finish();
  if (failure_) throw Error("{}.", *failure_);
  return builder_.finish();
}

std::vector<SlotId> Collector::slots_in(std::initializer_list<SlotState> states) const {
  std::vector<SlotId> slots;
  for (SlotId slot = 0, end = session_.slots_in_use; slot < end; ++slot) {
    if (std::ranges::find(states, session_.slots[slot].load()) != states.end())
      slots.push_back(slot);
  }
  return slots;
}

void Collector::serve() {
  // Found first, so that the searches below see every child and thread that these logs ever had.
  const std::vector<SlotId> ended_logs = slots_in({SlotState::kLogDone});
  for (const SlotId slot : slots_in({SlotState::kThreadAsking})) answer(slot);
  for (const SlotId slot : slots_in({SlotState::kThreadDone})) take_thread(slot);
  if (!ended_logs.empty()) end_spaces(ended_logs);
}

void Collector::answer(SlotId slot) {
  const auto thread = file_.map<shared::ThreadHeader>(slot);
  shared::Request& request = thread->request;
  std::string text = text_of(request.text);
  if (request.kind != shared::RequestKind::kFailure) {
    const std::uint32_t known = objects_.size();
    request.answer = objects_.describe(request, thread->tid);
    if (ObjectFile* added = known < objects_.size() ? objects_[known].file.get() : nullptr) {
      work_.add([added] { added->prepare_source_positions(); });
    }
    // A JIT maps this file for no other reason than to tell profilers of it.
    if (is_jitdump(text)) space_of(thread->log)->jitdump_paths.push_back(std::move(text));
  } else if (thread->pid == command_pid_) {
    failure_ = std::move(text);
  } else {
    work_.add(
        [this, caveat = format_text("{} ({}) was ended with status 125: {}.", text_of(thread->name),
                                    thread->pid, text)] { builder_.add_caveat(caveat); });
  }
  file_.answer(slot);
}

const Collector::SpacePointer& Collector::space_of(SlotId log) {
  SpacePointer& space = spaces_[log];
  if (space != nullptr) return space;
  space = std::make_shared<AddressSpace>();
  auto mapped = file_.map<shared::Log>(log);
  std::shared_ptr<const LogView> parent;
  if (mapped->parent != shared::kNone) {
    parent = space_of(mapped->parent)->log;
    space->jitdump_paths = space_of(mapped->parent)->jitdump_paths;
  }
  space->log = std::make_shared<LogView>(file_, log, std::move(mapped), std::move(parent));
  return space;
}

SlotId Collector::log_of(SlotId thread) {
  const auto [known, is_new] = log_of_thread_.try_emplace(thread);
  if (is_new) known->second = file_.map<shared::ThreadHeader>(thread)->log;
  return known->second;
}

void Collector::take_thread(SlotId slot) {
  const SpacePointer& space = space_of(log_of(slot));
  log_of_thread_.erase(slot);
  session_.slots[slot] = SlotState::kClaimed;
  work_.add([this, slot, space] {
    space->threads.push_back(drain_thread(file_, slot, space->log->own().sizes));
    file_.recycle(slot);
  });
}

void Collector::end_spaces(const std::vector<SlotId>& logs) {
  for (const SlotId log : slots_in({SlotState::kLog, SlotState::kLogDone})) space_of(log);
  // An exec ends threads without their saying so.
  for (const SlotId slot :
       slots_in({SlotState::kThread, SlotState::kThreadAsking, SlotState::kThreadDone})) {
    if (std::ranges::find(logs, log_of(slot)) != logs.end()) take_thread(slot);
  }
  for (const SlotId log : logs) {
    session_.slots[log] = SlotState::kClaimed;
    work_.add([this, space = std::move(spaces_.extract(log).mapped())] {
      builder_.add(std::move(*space));
    });
  }
}

// What is left was killed, runs natively after an exec, or outlives the command.
void Collector::close_session() {
  session_.closed = 1;
  serve();
  const auto deadline = std::chrono::steady_clock::now() + kSettlingTime;
  for (const SlotId slot : slots_in({SlotState::kThread, SlotState::kThreadAsking})) {
    const auto thread = file_.map<shared::ThreadHeader>(slot);
    if (thread->uncounted_exec[0] != '\0' || !is_alive(*thread)) continue;
    space_of(thread->log)->is_still_running = true;
    thread->interrupt(shared::kSessionClosed);
    while (thread->settled == 0 && std::chrono::steady_clock::now() < deadline &&
           is_alive(*thread)) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  end_spaces(slots_in({SlotState::kLog, SlotState::kLogDone}));
}

}  // namespace callscope::count
