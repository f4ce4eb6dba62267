#include "engine/runtime/thread.h"

#include <sys/mman.h>
#include <sys/prctl.h>

#include <utility>

#include "engine/runtime/memory.h"
#include "engine/runtime/session.h"
#include "engine/simulate/simulator.h"

namespace callscope::engine {
namespace {

Thread* all_threads;

std::uint64_t& parked_value(MachineState& state, Register name) {
  return state.parked[name - kScratch];
}

// The memory is zero, which is a valid Thread. Constructing one would touch every page.
Thread& add_thread(std::byte* memory) {
  auto& thread = *reinterpret_cast<Thread*>(memory + simulator_bytes());
  system_call(SYS_mprotect, thread.engine_stack.data(), kPageBytes, PROT_NONE);
  thread.state.engine_stack = thread.engine_stack.data() + thread.engine_stack.size();
  thread.state.thread = &thread;
  thread.slot = shared::kNone;
  thread.next = all_threads;
  all_threads = &thread;
  return thread;
}

Thread& prepare(Thread& thread, ThreadGroup& group) {
  thread.in_use = true;
  thread.group = &group;
  ++group.live_threads;
  thread.signals = {};
  thread.variant = {};
  thread.regions = {};
  start_simulator(thread);
  thread.state.running = idle_running();
  thread.state.shadow_top = thread.shadow.reset(bottom_frame());
  return thread;
}

}  // namespace

void Thread::unpark(RegisterSet parked) {
  if (variant.simulates()) {
    if ((parked & only(kClock)) != 0) state.clock = (*this)[kClock];
  } else {
    if ((parked & only(kShadowTop)) != 0) state.shadow_top = pointer_to<Frame>((*this)[kShadowTop]);
    if ((parked & only(kRunning)) != 0)
      state.running = static_cast<std::int64_t>((*this)[kRunning]);
  }
  for (const Register name : {kScratch, kShadowTop, kRunning}) {
    if ((parked & only(name)) != 0) (*this)[name] = parked_value(state, name);
  }
}

void Thread::park(RegisterSet parked) {
  for (const Register name : {kScratch, kShadowTop, kRunning}) {
    if ((parked & only(name)) != 0) parked_value(state, name) = (*this)[name];
  }
  if ((parked & only(kShadowTop)) != 0) (*this)[kShadowTop] = as_word(state.shadow_top);
  if ((parked & only(kRunning)) != 0) {
    (*this)[kRunning] = variant.simulates() ? state.clock : state.running;
  }
}

void Thread::charge(std::int64_t more) {
  const std::int64_t running = std::exchange(state.running, idle_running()) - idle_running() + more;
  if (!variant.counts()) return;
  variant.simulates() ? charge_packed(*this, running) : add_instructions(running);
}

void Thread::add_instructions(std::int64_t count) {
  (variant.simulates() ? counts.event(context(), shared::kInstruction)
                       : counts.nodes[context()].instructions) += count;
}

std::size_t thread_bytes() {
  return settings().has_events() ? sizeof(Thread) : offsetof(Thread, counts.node_events);
}

void Thread::arm_shadow_limit() {
  counts.header.shadow_limit = as_word(shadow.limit());
  if (counts.header.attention != 0) counts.header.shadow_limit = 0;
}

Thread* current_thread() {
  Address gs = 0;
  asm volatile("rdgsbase %0" : "=r"(gs));
  return gs == 0 ? nullptr : pointer_to<Thread>(gs - kGsOffset);
}

void point_gs_at(Thread& thread) { asm volatile("wrgsbase %0" : : "r"(&thread.counts) : "memory"); }

void become_current_thread(Thread& thread) {
  point_gs_at(thread);
  shared::ThreadHeader& header = thread.counts.header;
  header.pid = static_cast<std::int32_t>(system_call(SYS_getpid));
  header.parent_pid = static_cast<std::int32_t>(system_call(SYS_getppid));
  header.tid = static_cast<std::int32_t>(system_call(SYS_gettid));
  thread.group->pid = header.pid;
  note_thread_name(thread);
}

void note_thread_name(Thread& thread) {
  system_call(SYS_prctl, PR_GET_NAME, thread.counts.header.name.data());
}

Thread& adopt_first_thread(std::byte* memory, ThreadGroup& group) {
  return prepare(add_thread(memory), group);
}

Thread& acquire_thread(ThreadGroup& group) {
  for (Thread* thread = all_threads; thread != nullptr; thread = thread->next) {
    if (!thread->in_use) return prepare(*thread, group);
  }
  return prepare(add_thread(reserve_far(simulator_bytes() + thread_bytes())), group);
}

Thread* first_thread() { return all_threads; }

void interrupt_all_threads(shared::Attention reason) {
  for (Thread* thread = all_threads; thread != nullptr; thread = thread->next) {
    if (thread->in_use) thread->counts.header.interrupt(reason);
  }
}

void map_counters(Thread& thread, shared::SlotId slot) {
  map_slot(slot, &thread.counts, thread_bytes() - offsetof(Thread, counts));
}

void attach_counters(Thread& thread, shared::SlotId slot, shared::SlotId log) {
  map_counters(thread, slot);
  thread.random_words = 0;
  thread.slot = slot;
  shared::ThreadHeader& header = thread.counts.header;
  header.log = log;
  header.serial = session().next_serial++;
  header.number = ++thread.group->started_threads;
  header.settled = 1;
  set_slot_state(slot, shared::SlotState::kThread);
}

void detach_counters(Thread& thread) {
  map_counters(thread, shared::kNone);
  set_slot_state(std::exchange(thread.slot, shared::kNone), shared::SlotState::kThreadDone);
}

}  // namespace callscope::engine
