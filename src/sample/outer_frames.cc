#include "sample/outer_frames.h"

#include "sample/clock.h"

namespace callscope::sample {
namespace {

// The outermost frames whose addresses were read close to the end of the copy. There are none
// after a huge frame or a move to another stack: what lies further in has changed by now.
std::span<const UnwoundFrame> overlap_of(const UnwoundStack& cut) {
  constexpr std::size_t kMostCompared = 4;
  constexpr std::uint64_t kClose = 8192;
  std::size_t count = 0;
  for (auto frame = cut.frames.rbegin(); frame != cut.frames.rend() && count < kMostCompared;
       ++frame) {
    if (frame->pc_slot == 0 || cut.bad_address - frame->pc_slot > kClose) break;
    ++count;
  }
  return std::span(cut.frames).last(count);
}

// A call that the thread has made since the sample may lie just where an older frame's caller was.
// Such a seam is fleeting, so a new doubtful call counts only once it has been seen a few times.
bool has_lasted(TrackedThread& thread, const Doubts& doubts) {
  constexpr unsigned kConvincingReads = 3;
  constexpr std::uint64_t kTimeBetweenReads = 500 * kMicrosecond;  // Any closer, they are one.
  if (std::exchange(thread.last_doubts, doubts) != doubts) thread.reads_with_last_doubts = 0;
  if (const std::uint64_t now = monotonic_now();
      now >= thread.last_counted_read + kTimeBetweenReads) {
    thread.last_counted_read = now;
    ++thread.reads_with_last_doubts;
  }
  return thread.reads_with_last_doubts >= kConvincingReads || doubts == thread.accepted_doubts ||
         doubts.count < thread.accepted_doubts.count;
}

std::optional<KnownCaller> find_caller_in(const KnownStack& known, const UnwoundStack& cut,
                                          const Architecture& architecture,
                                          const TrackedProcess& process) {
  const std::vector<KnownFrame>& frames = known.frames;
  const auto same = std::find_if(frames.rbegin(), frames.rend(), [&](const KnownFrame& frame) {
    return frame.frame_address == cut.frame_address;
  });
  if (cut.frame_address == 0 || frames.rend() - same < 2) return std::nullopt;
  const std::size_t depth = frames.rend() - same - 1;
  const std::span<const UnwoundFrame> overlap = overlap_of(cut);
  if (depth + overlap.size() > frames.size()) return std::nullopt;
  for (std::size_t step = 0; step < overlap.size(); ++step) {
    if (frames[depth + step].pc != overlap[overlap.size() - 1 - step].pc) return std::nullopt;
  }
  const UnwoundFrame& last = cut.frames.back();
  if (same->pc != last.pc) {
    const UnwoundFrame then =
        locate_frame(architecture, process.space, same->pc, same->is_return_address);
    const std::uint64_t entry = function_entry_of(last);
    if (then.object != last.object || entry == 0 || function_entry_of(then) != entry)
      return std::nullopt;
  }
  return KnownCaller{frames[depth - 1].node, depth};
}

}  // namespace

std::optional<KnownCaller> find_known_caller(const TrackedThread& thread,
                                             const Architecture& architecture,
                                             const UnwoundStack& cut) {
  const auto caller = find_caller_in(thread.last_stack, cut, architecture, *thread.process);
  return caller ? caller : find_caller_in(thread.deep_stack, cut, architecture, *thread.process);
}

void close_open_stacks(std::vector<OpenStack>& open, const KnownStack& next, std::size_t shared) {
  constexpr std::uint64_t kLongestGap = 1U << 20U;  // Further off, it may be another stack.
  for (OpenStack& stack : open) {
    if (std::exchange(stack.is_closed, true)) continue;
    // A frame ends where that of its callee starts.
    std::size_t callee = std::min(shared, next.frames.size() - 1);
    while (callee > 0 && next.frames[callee].frame_address <= stack.reaches_to) --callee;
    if (callee > 0 && next.frames[callee].frame_address - stack.reaches_to < kLongestGap) {
      stack.outer = next.frames[callee - 1].node;
    }
  }
}

// Whether an earlier stack had the same function in the same place, with a proved call to it.
bool LaterReader::has_proved_caller(const TrackedThread& thread, const Architecture& architecture,
                                    const UnwoundFrame& callee, std::uint64_t frame_address) {
  const std::vector<KnownFrame>& known = thread.deep_stack.frames;
  const auto same = std::ranges::find(known, frame_address, &KnownFrame::frame_address);
  if (same == known.end() || same == known.begin()) return false;
  const KnownFrame& caller = same[-1];
  return links_.judge(
             locate_frame(architecture, thread.process->space, caller.pc, caller.is_return_address),
             callee) == Link::kProved;
}

std::optional<Doubts> LaterReader::judge_calls(const TrackedThread& thread,
                                               const Architecture& architecture,
                                               std::span<const UnwoundFrame> frames,
                                               std::size_t first_caller) {
  // Only the outermost are counted, since the number of a recursion's calls varies.
  constexpr std::size_t kMostDoubts = 16;
  Doubts doubts;
  for (std::size_t caller = frames.size(); caller-- > first_caller;) {
    const UnwoundFrame* frame = &frames[caller];
    if (caller + 1 < frames.size() && frame[1].pc == frame->pc && frame->pc == frame[-1].pc)
      continue;
    const Link link = links_.judge(*frame, frame[-1]);
    if (link == Link::kImpossible) return std::nullopt;
    if (link == Link::kProved || doubts.count == kMostDoubts) continue;
    // A later call has overwritten the outer frames of a stack that has returned.
    if (has_proved_caller(thread, architecture, frame[-1], frame->stack_pointer))
      return std::nullopt;
    doubts = {doubts.count + 1, absl::HashOf(doubts.hash, frame->pc)};
  }
  return doubts;
}

bool LaterReader::complete(TrackedThread& thread, const Architecture& architecture,
                           bool is_last_resort, UnwoundStack& cut) {
  memory_.start(thread.tid);
  for (const UnwoundFrame& frame : overlap_of(cut)) {
    if (memory_.read_number(frame.pc_slot, architecture.word_size) != frame.pc) return false;
  }
  const std::size_t copied = cut.frames.size();
  Unwinder(architecture, thread.process->space, memory_, {.most_frames = kMostSampledFrames}, cut)
      .resume();
  const std::optional<Doubts> doubts = cut.is_whole() && cut.frames.size() > copied
                                           ? judge_calls(thread, architecture, cut.frames, copied)
                                           : std::nullopt;
  if (doubts && (has_lasted(thread, *doubts) || is_last_resort)) {
    thread.accepted_doubts = *doubts;
    return true;
  }
  std::size_t kept = copied;
  while (kept < cut.frames.size() &&
         links_.judge(cut.frames[kept], cut.frames[kept - 1]) == Link::kProved)
    ++kept;
  if (kept < cut.frames.size()) cut.frame_address = cut.frames[kept].stack_pointer;
  cut.frames.resize(kept);
  cut.end = StackEnd::kUnreadable;
  cut.bad_address = cut.frame_address;
  return false;
}

}  // namespace callscope::sample
