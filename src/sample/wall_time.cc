#include "sample/wall_time.h"

#include "inspect/blocked_thread.h"
#include "inspect/thread_stops.h"
#include "sample/clock.h"

namespace callscope::sample {
namespace {

Event time_event(std::string name, std::string description, std::uint64_t interval) {
  return {std::move(name), std::move(description), Accuracy::kSampled, "nanoseconds", interval};
}

std::uint64_t place_of_wait(const UnwoundStack& stack) {
  std::uint64_t hash = 0;
  for (const UnwoundFrame& frame : stack.frames)
    hash = absl::HashOf(hash, frame.pc, frame.stack_pointer);
  return hash;
}

}  // namespace

WallTime::WallTime(Recording& recording, std::uint64_t interval, pid_t own_child)
    : recording_(recording),
      interval_(interval),
      own_child_(own_child),
      off_cpu_column_(recording.add_event(
          time_event("off-cpu", "Time blocked or waiting for a CPU", interval))),
      wall_column_(
          recording.add_event(time_event("wall-clock", "Time on and off a CPU", interval))) {}

WallTime::ThreadState& WallTime::state_of(pid_t tid) {
  // Starting halfway rounds to the nearest sample.
  return threads_.try_emplace(tid, ThreadState{interval_ / 2, {}}).first->second;
}

void WallTime::unwind(const TrackedThread& thread, const Architecture& architecture,
                      const Registers& registers) {
  memory_.start(thread.tid);
  Unwinder(architecture, thread.process->space, memory_, recording_.unwinding(), stack_)
      .unwind(registers);
}

std::optional<BookedStack> WallTime::look_at(TrackedThread& thread) {
  constexpr std::size_t kMostPlaces = 256;
  const Architecture& architecture = architecture_of_process(thread.process->space.mappings());
  auto& registers_at = state_of(thread.tid).registers_at;
  std::optional<std::uint64_t> new_place;
  const bool has_stayed = look_at_blocked(thread.tid, architecture, [&](const Registers& few) {
    unwind(thread, architecture, few);
    if (stack_.end != StackEnd::kUnknownRegister) return;
    const auto known = registers_at.find(place_of_wait(stack_));
    if (known != registers_at.end()) return unwind(thread, architecture, known->second);
    if (registers_at.size() == kMostPlaces) registers_at.clear();
    new_place = place_of_wait(stack_);
    registers_at[*new_place] = few;  // If no stop succeeds, none is tried again.
  });
  if (!has_stayed) {
    if (new_place) registers_at.erase(*new_place);
    return std::nullopt;
  }
  if (new_place) {
    const UnwoundFrame waiting = stack_.frames[0];
    visit_stopped_threads(
        {&thread.tid, 1}, {std::chrono::milliseconds(100), own_child_},
        [&](const StoppedThread& stopped) {
          if (stopped.registers[architecture.stack_pointer] != waiting.stack_pointer ||
              stopped.registers[architecture.program_counter] != waiting.pc) {
            registers_at.erase(*new_place);
            return;
          }
          unwind(thread, architecture, registers_at[*new_place] = stopped.registers);
        });
    if (!registers_at.contains(*new_place)) return std::nullopt;
  }
  return recording_.book(thread, stack_, monotonic_now());
}

void WallTime::charge(TrackedThread& thread, const BookedStack& stack, std::uint64_t time,
                      std::uint64_t duration) {
  recording_.tree.add_cost(stack.node, off_cpu_column_, duration);
  recording_.tree.add_cost(stack.node, wall_column_, duration);
  std::uint64_t& part = state_of(thread.tid).part_of_sample;
  recording_.add_samples(thread, stack, time, (part + duration) / interval_);
  part = (part + duration) % interval_;
}

}  // namespace callscope::sample
