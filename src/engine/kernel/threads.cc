#include "engine/kernel/threads.h"

#include "engine/kernel/signals.h"
#include "engine/runtime/engine_scope.h"
#include "engine/runtime/log.h"
#include "engine/runtime/session.h"

namespace callscope::engine {

extern "C" [[noreturn]] void callscope_exit_thread(std::uint64_t status, std::atomic<bool>* in_use);

namespace {

// A thread that a debugger has stopped never settles.
constexpr std::uint64_t kStopPatience = 2'000'000'000;

bool is_sibling(const Thread& other, const Thread& thread) {
  return &other != &thread && other.in_use && other.group == thread.group;
}

// Once a thread that was told to stop is seen settled, it counts nothing more.
bool mark_settled_siblings(const Thread& thread) {
  bool all_are = true;
  for (Thread* other = first_thread(); other != nullptr; other = other->next) {
    if (!is_sibling(*other, thread) || other->slot == kNone) continue;
    shared::ThreadHeader& header = other->counts.header;
    header.is_final |= header.settled != 0;
    all_are &= header.is_final;
  }
  return all_are;
}

}  // namespace

void wait_while_stopped(Thread& thread) {
  while (thread.group->stopping != 0) {
    thread.counts.header.settled = 1;
    const EngineUnlocked unlocked;
    futex_wait(&thread.group->stopping, 1);
  }
}

void wait_while_held(Thread& thread) {
  shared::ThreadHeader& header = thread.counts.header;
  const timespec limit{0, 100'000'000};
  for (header.settled = 0; header.is_held != 0 && !collector_is_gone(); header.settled = 0) {
    header.settled = 1;
    const EngineUnlocked unlocked;
    futex_wait(&header.is_held, 1, &limit);
  }
}

void stop_other_threads(Thread& thread) {
  wait_while_stopped(thread);
  thread.counts.header.settled = 1;
  note_thread_name(thread);
  if (thread.group->live_threads == 1) return;
  thread.group->stopping = 1;
  for (Thread* other = first_thread(); other != nullptr; other = other->next) {
    if (is_sibling(*other, thread)) other->counts.header.interrupt(shared::kStop);
  }
  const std::uint64_t deadline = monotonic_nanoseconds() + kStopPatience;
  while (!mark_settled_siblings(thread) && monotonic_nanoseconds() < deadline) {
    const EngineUnlocked unlocked;
    const timespec pause{0, 50'000};
    system_call(SYS_nanosleep, &pause);
  }
}

void resume_other_threads(Thread& thread) {
  for (Thread* other = first_thread(); other != nullptr; other = other->next) {
    if (is_sibling(*other, thread)) other->counts.header.is_final = false;
  }
  thread.group->stopping = 0;
  futex_wake_all(&thread.group->stopping);
}

void finish_process(Thread& thread) {
  stop_other_threads(thread);
  if (!thread.group->owns_address_space) return;
  if (settings().persona != shared::Persona::kCallscope) {
    thread.counts.header.request.kind = shared::RequestKind::kFinish;
    ask_collector(thread.slot);
  }
  // The collector reuses the slots at once, so nothing here may still be able to write to them.
  for (Thread* other = first_thread(); other != nullptr; other = other->next) {
    if (other->slot == kNone) continue;
    detach_counters(*other);
    other->counts.header.interrupt(shared::kStop);
  }
  const shared::SlotId log = log_slot();
  continue_in_log(kNone);
  set_slot_state(log, shared::SlotState::kLogDone);
}

long exit_thread(Thread& thread, const SystemCall& call) {
  if (!block_signals(thread)) return kRestart;
  bool ends_process = call.number == SYS_exit_group;
  {
    const EngineScope scope(thread);
    ends_process |= thread.group->live_threads == 1;
    if (ends_process) {
      finish_process(thread);
      // With the lock held, so that no other thread gets any further. But a child that borrows the
      // address space must leave the lock to its parent.
      if (thread.group->owns_address_space) call_kernel(call);
    } else {
      note_thread_name(thread);
      detach_counters(thread);
      --thread.group->live_threads;
    }
  }
  if (ends_process) call_kernel(call);
  block_all_signals();
  callscope_exit_thread(call[0], &thread.in_use);
}

}  // namespace callscope::engine
