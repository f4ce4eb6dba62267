#include "sample/outer_frames.h"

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
  if (std::exchange(thread.last_doubts, doubts) != doubts) thread.reads_with_last_doubts = 0;
  return ++thread.reads_with_last_doubts >= kConvincingReads || doubts == thread.accepted_doubts ||
         doubts.count < thread.accepted_doubts.count;
}

}  // namespace

NodeId find_known_caller(const KnownStack& known, const UnwoundStack& cut,
                         const Architecture& architecture, const TrackedProcess& process,
                         std::size_t& depth) {
  const std::vector<KnownFrame>& frames = known.frames;
  const auto same = std::find_if(frames.rbegin(), frames.rend(), [&](const KnownFrame& frame) {
    return frame.frame_address == cut.frame_address;
  });
  if (cut.frame_address == 0 || frames.rend() - same < 2) return kNoId;
  depth = frames.rend() - same - 1;
  const std::span<const UnwoundFrame> overlap = overlap_of(cut);
  if (depth + overlap.size() > frames.size()) return kNoId;
  for (std::size_t step = 0; step < overlap.size(); ++step) {
    if (frames[depth + step].pc != overlap[overlap.size() - 1 - step].pc) return kNoId;
  }
  const UnwoundFrame& last = cut.frames.back();
  if (same->pc != last.pc) {
    const UnwoundFrame then =
        locate_frame(architecture, process.space, same->pc, same->is_return_address);
    const std::uint64_t entry = function_entry_of(last);
    if (then.object != last.object || entry == 0 || function_entry_of(then) != entry) return kNoId;
  }
  return frames[depth - 1].node;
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

std::optional<Doubts> LaterReader::judge_calls(std::span<const UnwoundFrame> frames,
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
    if (link == Link::kPossible && doubts.count < kMostDoubts)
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
  const auto before = std::tuple(cut.end, cut.bad_address, cut.frame_address);
  Unwinder(architecture, thread.process->space, memory_, {.most_frames = kMostSampledFrames}, cut)
      .resume();
  const std::optional<Doubts> doubts =
      cut.is_whole() && cut.frames.size() > copied ? judge_calls(cut.frames, copied) : std::nullopt;
  if (doubts && (has_lasted(thread, *doubts) || is_last_resort)) {
    thread.accepted_doubts = *doubts;
    return true;
  }
  cut.frames.resize(copied);
  std::tie(cut.end, cut.bad_address, cut.frame_address) = before;
  return false;
}

}  // namespace callscope::sample
