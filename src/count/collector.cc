#include "count/collector.h"

#include <poll.h>
#include <sys/syscall.h>

#include <chrono>
#include <thread>

#include "support/error.h"
#include "symbols/jit_names.h"
#include "symbols/profile_naming.h"

namespace callscope::count {
namespace {

using shared::SlotId;
using shared::SlotState;

constexpr auto kSettlingTime = std::chrono::milliseconds(500);

std::string dump_reason(const shared::Request& request, const LogView& log,
                        const ObjectRegistry& objects) {
  std::string reason = text_of(request.text);
  if (request.block == shared::kNone) return reason;
  const shared::Block& block = log.block(request.block);
  const ObjectFile& file = *objects[block.object].file;
  return reason + function_name(file, file.code_map().functions[block.function]);
}

}  // namespace

Collector::Collector(SharedFile& file, ObjectRegistry& objects, Destination& destination)
    : file_(file),
      session_(file.session()),
      objects_(objects),
      destination_(destination),
      listener_(session_.file_inode) {}

void Collector::collect(int pid) {
  command_pid_ = pid;
  objects_.start_reading_libc();
  std::thread([this] { watch(); }).detach();
  for (;;) {
    const std::uint32_t doorbell = session_.doorbell;
    if (has_ended_) break;
    serve();
    file_.wait_for_ring(doorbell);
  }
  is_valgrind() ? outlive_children() : wait_for_starting_children();
  close_session();
  work_.finish();
  if (failure_) throw Error("{}.", *failure_);
}

// Turns the command's end and each call of `callscope control` into a ring of the doorbell.
void Collector::watch() {
  const FileDescriptor process(static_cast<int>(syscall(SYS_pidfd_open, command_pid_, 0)));
  std::array<pollfd, 2> watched{{{process.get(), POLLIN, 0}, {listener_.descriptor(), POLLIN, 0}}};
  for (;; poll(watched.data(), watched.size(), -1)) {
    if (!process || watched[0].revents != 0) {
      watched[0].fd = -1;
      has_ended_ = true;
    }
    if (auto call = watched[1].revents == 0 ? std::nullopt : listener_.accept_call()) {
      const std::lock_guard lock(calls_mutex_);
      calls_.push_back(std::move(*call));
    }
    file_.ring();
  }
}

// A log without a thread is a child's that is about to start, unless it stays so.
void Collector::wait_for_starting_children() {
  const auto deadline = std::chrono::steady_clock::now() + kSettlingTime;
  for (; std::chrono::steady_clock::now() < deadline;
       std::this_thread::sleep_for(std::chrono::microseconds(200))) {
    serve();
    std::vector<SlotId> unstarted = slots_in({SlotState::kLog});
    for (const SlotId slot : running_threads()) {
      const auto thread = file_.map<shared::ThreadHeader>(slot);
      if (thread->tid != 0) std::erase(unstarted, thread->log);
    }
    if (unstarted.empty()) return;
  }
}

// A process that is killed rings no bell, so this also looks now and then.
void Collector::outlive_children() {
  constexpr timespec kInterval{0, 50'000'000};
  const auto is_counted_and_alive = [this](SlotId slot) {
    return is_still_counted(*file_.map<shared::ThreadHeader>(slot));
  };
  for (;;) {
    const std::uint32_t doorbell = session_.doorbell;
    wait_for_starting_children();
    if (std::ranges::none_of(running_threads(), is_counted_and_alive) &&
        session_.doorbell == doorbell)
      return;
    file_.wait_for_ring(doorbell, &kInterval);
  }
}

std::vector<SlotId> Collector::all_threads() const {
  return slots_in({SlotState::kThread, SlotState::kThreadAsking, SlotState::kThreadWaiting,
                   SlotState::kThreadDone});
}

std::vector<SlotId> Collector::running_threads() const {
  return slots_in({SlotState::kThread, SlotState::kThreadAsking, SlotState::kThreadWaiting});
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
  for (const SlotId log : slots_in({SlotState::kLog})) allocate_next_nodes(log);
  const std::lock_guard lock(calls_mutex_);
  for (const ControlCall& call : std::exchange(calls_, {})) obey(call);
}

// A program that makes contexts by the million would otherwise spend a tenth of its time in page
// faults. Among several threads, there is no telling whose counters they will need.
void Collector::allocate_next_nodes(SlotId log) {
  const SpacePointer& space = space_of(log);
  const shared::Log& own = space->log->own();
  const std::size_t step = own.sizes.nodes / shared::kNodesPerStep;
  const std::size_t first = (step + 1) * shared::kNodesPerStep;
  if (step == own.inherited.nodes / shared::kNodesPerStep || step == space->allocated_step ||
      first + shared::kNodesPerStep > session_.settings.context_limit) {
    return;
  }
  space->allocated_step = step;
  work_.add([this, log, space, first, threads = live_space(log).threads] {
    const auto allocate = [&](SlotId slot, std::size_t table, std::size_t node_bytes) {
      file_.allocate(slot, table + first * node_bytes, shared::kNodesPerStep * node_bytes);
    };
    allocate(log, offsetof(shared::Log, nodes), sizeof(shared::Node));
    if (threads.size() != 1) return;
    allocate(threads[0], offsetof(shared::ThreadCounts, nodes), sizeof(shared::NodeCounts));
    if (session_.settings.simulates()) {
      allocate(threads[0], offsetof(shared::ThreadCounts, node_events), sizeof(shared::EventRow));
    }
  });
}

void Collector::answer(SlotId slot) {
  const auto thread = file_.map<shared::ThreadHeader>(slot);
  const shared::RequestKind kind = thread->request.kind;
  session_.slots[slot] = SlotState::kThreadWaiting;
  if (kind >= shared::RequestKind::kDump) return give_up_counts(slot, *thread);
  if (kind != shared::RequestKind::kFailure) {
    describe_object(*thread);
  } else if (thread->pid == command_pid_ && !is_valgrind()) {
    failure_ = text_of(thread->request.text);
  } else {
    work_.add([this, pid = thread->pid,
               text = format_text("{} ({}) was ended with status 125: {}.", text_of(thread->name),
                                  thread->pid, text_of(thread->request.text))] {
      destination_.warn(pid, text);
    });
  }
  file_.answer(slot);
}

void Collector::describe_object(shared::ThreadHeader& thread) {
  const std::uint32_t known = objects_.size();
  thread.request.answer = objects_.describe(thread.request, thread.tid);
  if (ObjectFile* added = known < objects_.size() ? objects_[known].file.get() : nullptr) {
    work_.add([added] { added->prepare_source_positions(); });
  }
  // A JIT maps this file for no other reason than to tell profilers of it.
  std::string path = text_of(thread.request.text);
  if (is_jitdump(path)) space_of(thread.log)->jitdump_paths.push_back(std::move(path));
}

void Collector::give_up_counts(SlotId slot, const shared::ThreadHeader& thread) {
  LiveSpace space = live_space(thread.log);
  if (session_.settings.separates_threads && thread.request.kind != shared::RequestKind::kFinish) {
    space = {std::make_shared<AddressSpace>(AddressSpace{space.ended_threads->log, {}, {}}),
             space.jitdump_paths,
             {slot}};
  }
  work_.add([this, slot, space, request = thread.request, pid = thread.pid] {
    try {
      std::vector<AddressSpace> taken = take_counts(file_, {space});
      if (request.kind == shared::RequestKind::kFinish) destination_.finish(std::move(taken[0]));
      if (request.kind == shared::RequestKind::kDump) {
        destination_.dump(std::move(taken),
                          dump_reason(request, *space.ended_threads->log, objects_), false);
      }
    } catch (const std::exception& error) {
      destination_.warn(pid, error.what());
    }
    file_.answer(slot);
  });
}

// In place of Valgrind, each process stands alone. A pid of zero asks for a list of Callgrind runs.
void Collector::obey(const ControlCall& call) {
  std::vector<LiveSpace> spaces;
  for (const SlotId log : slots_in({SlotState::kLog})) {
    const bool is_meant = call.pid == 0
                              ? session_.settings.persona == shared::Persona::kCallgrind
                              : !is_valgrind() || space_of(log)->log->own().pid == call.pid;
    if (is_meant) spaces.push_back(live_space(log));
  }
  work_.add([this, call, spaces] {
    try {
      call.answer(true, carry_out(call, spaces));
    } catch (const std::exception& error) {
      call.answer(false, error.what());
    }
  });
}

std::string Collector::carry_out(const ControlCall& call, const std::vector<LiveSpace>& spaces) {
  std::string answer;
  switch (call.action) {
    case ControlAction::kDump:
      return destination_.dump(take_counts(file_, spaces),
                               call.label.empty() ? "dump" : "dump " + call.label, true);
    case ControlAction::kZero:
      take_counts(file_, spaces);
      destination_.forget_ended_spaces();
      break;
    case ControlAction::kOn:
    case ControlAction::kOff:
      if (!is_valgrind()) session_.starts_paused = call.action == ControlAction::kOff;
      for (const LiveSpace& space : spaces)
        pause_space(file_, space, call.action == ControlAction::kOff);
      break;
    case ControlAction::kStatus:
      for (const LiveSpace& space : spaces) {
        ProcessStatus status = status_of(file_, space);
        status.command = destination_.command_of(*space.ended_threads->log);
        if (status.threads != 0) answer += encode_status(status);
      }
  }
  return answer;
}

LiveSpace Collector::live_space(SlotId log) {
  LiveSpace space{space_of(log), space_of(log)->jitdump_paths, {}};
  for (const SlotId slot : all_threads()) {
    if (log_of(slot) == log) space.threads.push_back(slot);
  }
  return space;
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
  for (const SlotId slot : all_threads()) {
    if (std::ranges::find(logs, log_of(slot)) != logs.end()) take_thread(slot);
  }
  for (const SlotId log : logs) {
    session_.slots[log] = SlotState::kClaimed;
    work_.add([this, space = std::move(spaces_.extract(log).mapped())] {
      destination_.end(std::move(*space));
    });
  }
}

// What is left was killed, runs natively after an exec, or outlives the command.
void Collector::close_session() {
  session_.closed = 1;
  serve();
  const auto deadline = std::chrono::steady_clock::now() + kSettlingTime;
  for (const SlotId slot : running_threads()) {
    const auto thread = file_.map<shared::ThreadHeader>(slot);
    if (!is_still_counted(*thread)) continue;
    space_of(thread->log)->is_still_running = true;
    thread->interrupt(shared::kSessionClosed);
    wait_until_settled(*thread, deadline);
  }
  end_spaces(slots_in({SlotState::kLog, SlotState::kLogDone}));
}

}  // namespace callscope::count
