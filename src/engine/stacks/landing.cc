#include "engine/stacks/landing.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>

#include "engine/regions/regions.h"
#include "engine/stacks/implied_calls.h"
#include "engine/stacks/suspended_stacks.h"
#include "engine/translate/code_cache.h"
#include "engine/translate/linker.h"

namespace callscope::engine {
namespace {

using Frames = std::span<const Frame>;

constexpr Address kWordBytes = 8;
// Without a load of the stack pointer, it moves no further than this within one function.
constexpr Address kLargestFrame = Address{16} << 20;
// An entry point may pop what was put on its stack.
constexpr Address kEntrySlack = 256;

SuspendedStacks suspended;
absl::flat_hash_map<std::pair<BlockId, BlockId>, EdgeId> implied_jumps;
absl::flat_hash_map<Address, const CallSite*> implied_sites;

// Pushes a frame as a call from the instruction at `from` would.
void imply_frame_at(Thread& thread, Address from, Address return_address, Address stack_pointer,
                    Address target) {
  resolve_frames(thread);
  const BlockId block = block_for(from, variant_in(thread, thread.context()));
  const CallSite*& site = implied_sites[return_address];
  if (site == nullptr) {
    CallSite* made = code_cache().allocate<CallSite>();
    made->return_address = return_address;
    made->continuation = code_cache().return_to_engine;
    made->block = block;
    site = made;
  }
  imply_frame(thread, *site, {block, 0}, stack_pointer, target);
}

FunctionKey function_of(const Frame& frame) {
  return describe_context(frame.doubled_context / 2).callee.function;
}

// Whether the program's stack still holds these frames' return addresses, `shift` bytes away.
bool still_stand(Frames frames, Address shift) {
  return std::ranges::all_of(frames, [shift](const Frame& frame) {
    Address stored = 0;
    return read_program(frame.stack_pointer + shift, stored) &&
           stored == frame.site->return_address;
  });
}

// Works out which frame, of which stack, control has come to.
class Landing {
 public:
  Landing(Thread& thread, BlockId from)
      : thread_(thread), from_(from), stack_pointer_(thread[kRsp]), place_(locate(thread.pc)) {}

  void resolve(bool switched) {
    const Frame& top = *thread_.state.shadow_top;
    if (stack_pointer_ == top.stack_pointer) return go_on_in_top_frame();
    const bool is_below_top = stack_pointer_ < top.stack_pointer;
    if (!switched && !is_below_top && top.site->return_address == thread_.pc) {
      return unwind_to(current().size() - 2);  // A return that also dropped its arguments.
    }
    const bool has_frames = current().size() > 1;
    switched |= has_frames && std::max(stack_pointer_, top.stack_pointer) -
                                      std::min(stack_pointer_, top.stack_pointer) >
                                  kLargestFrame;
    if ((switched || !is_below_top) && return_to_frame()) return;
    if (!switched && is_below_top && resume_exactly()) return;
    if (switched && place_.is_entry) return start_new_stack();
    if (!switched && is_below_top) return go_on_in_top_frame();
    if (const auto depth = frame_jumped_to(current())) return unwind_to(*depth);
    if (switched && resume_from_other_thread()) return;
    if (resume(suspended.take_near(stack_pointer_, test(&Landing::standing_frame_jumped_to))))
      return;
    if (switched) {
      if (!follow_moved_stack()) start_new_stack();
      return;
    }
    std::size_t depth = current().size() - 1;
    while (depth > 0 && current()[depth].stack_pointer < stack_pointer_) --depth;
    unwind_to(depth);
  }

 private:
  using Finder = std::optional<std::size_t> (Landing::*)(Frames) const;

  [[nodiscard]] std::span<Frame> current() const {
    return thread_.shadow.frames(thread_.state.shadow_top);
  }

  SuspendedStacks::Test test(Finder finder) {
    return [this, finder](Frames frames) {
      return (found_depth_ = (this->*finder)(frames)).has_value();
    };
  }

  [[nodiscard]] bool returns_from(const Frame& frame) const {
    return frame.stack_pointer + kWordBytes == stack_pointer_ &&
           frame.site->return_address == thread_.pc;
  }

  [[nodiscard]] std::optional<std::size_t> frame_returned_to(Frames frames) const {
    for (std::size_t depth = frames.size() - 1; depth > 0; --depth) {
      if (returns_from(frames[depth])) return depth - 1;
    }
    return std::nullopt;
  }

  // The frame whose function holds the target, and whose part of the stack holds the stack pointer.
  [[nodiscard]] std::optional<std::size_t> frame_jumped_to(Frames frames) const {
    Address below =
        frames.back().stack_pointer - std::min(frames.back().stack_pointer, kLargestFrame);
    if (frames.size() == 1) below = 0;
    for (std::size_t depth = frames.size(); depth-- > 0;) {
      const Frame& frame = frames[depth];
      if (depth > 0 && returns_from(frame)) return depth - 1;
      if (below < stack_pointer_ && stack_pointer_ <= frame.stack_pointer &&
          same_function(function_of(frame), place_.function)) {
        return depth;
      }
      below = frame.stack_pointer;
    }
    return std::nullopt;
  }

  // The memory of a stack that is not running may hold another by now.
  static std::optional<std::size_t> if_standing(Frames frames, std::optional<std::size_t> depth) {
    return depth && still_stand(frames.subspan(1, *depth), 0) ? depth : std::nullopt;
  }
  [[nodiscard]] std::optional<std::size_t> standing_frame_jumped_to(Frames frames) const {
    return if_standing(frames, frame_jumped_to(frames));
  }
  [[nodiscard]] std::optional<std::size_t> standing_frame_returned_to(Frames frames) const {
    return if_standing(frames, frame_returned_to(frames));
  }

  // Go copies a stack to grow or shrink it. The return addresses then lie at their old distances.
  [[nodiscard]] std::optional<std::size_t> frame_in_moved(Frames frames) const {
    for (std::size_t depth = frames.size() - 1; depth > 0; --depth) {
      if (frames[depth].site->return_address != thread_.pc) continue;
      const Address shift = stack_pointer_ - kWordBytes - frames[depth].stack_pointer;
      if (still_stand(frames.subspan(1, depth - 1), shift)) return depth - 1;
    }
    return std::nullopt;
  }

  bool return_to_frame() {
    const auto depth = frame_returned_to(current());
    if (depth) unwind_to(*depth);
    return depth || resume_exactly();
  }

  bool resume_exactly() {
    const std::vector<Frame> frames =
        suspended.take_at(stack_pointer_ - kWordBytes, test(&Landing::frame_returned_to));
    if (frames.empty()) return false;
    // Another stack may have been moved to where this one was.
    const std::size_t depth = *found_depth_;
    if (!still_stand(Frames(frames).subspan(1, depth), 0) &&
        (resume_from_other_thread() || follow_moved_stack())) {
      suspended.keep_displaced(frames);
      return true;
    }
    found_depth_ = depth;
    return resume(frames);
  }

  // A scheduler runs on a stack of its own, and may hand a coroutine to this thread before it has
  // resumed another itself. The coroutine's frames then still lie below the scheduler's.
  bool take_from_other_thread(Finder finder) {
    for (const Thread* other = first_thread(); other != nullptr; other = other->next) {
      if (other == &thread_ || !other->in_use) continue;
      const Frames frames = other->shadow.all_ever_used();
      if (!test(finder)(frames)) continue;
      switch_to(frames.first(*found_depth_ + 2));
      resolve_frames(thread_);
      return true;
    }
    return false;
  }

  bool resume_from_other_thread() {
    if (!take_from_other_thread(&Landing::standing_frame_returned_to)) return false;
    unwind_to(*found_depth_);
    return true;
  }

  bool follow_moved_stack() {
    if (!test(&Landing::frame_in_moved)(current())) {
      const std::vector<Frame> frames = suspended.copy_any(test(&Landing::frame_in_moved));
      if (!frames.empty()) {
        switch_to(frames);
      } else if (!take_from_other_thread(&Landing::frame_in_moved)) {
        return false;
      }
    }
    const std::span kept = current().first(*found_depth_ + 1);
    const Address shift = stack_pointer_ - kWordBytes - current()[kept.size()].stack_pointer;
    for (Frame& frame : kept) {
      if (frame.stack_pointer != bottom_frame().stack_pointer) frame.stack_pointer += shift;
    }
    thread_.state.shadow_top = &kept.back();
    return true;
  }

  void switch_to(Frames frames) {
    suspended.add(current().front(), current().subspan(1));
    thread_.state.shadow_top = thread_.shadow.assign(frames);
    thread_.regions.has_stale_frames = true;
  }

  bool resume(const std::vector<Frame>& frames) {
    if (frames.empty()) return false;
    switch_to(frames);
    unwind_to(*found_depth_);
    return true;
  }

  void start_new_stack() {
    const Frame bottom =
        place_.is_entry ? bottom_frame(stack_pointer_ + kEntrySlack) : bottom_frame();
    switch_to({&bottom, 1});
    imply_call(thread_, shared::kRootNode, {}, thread_.pc, style());
  }

  // A coroutine that was started by a call on another stack lies above its starter's frames. Those
  // of its frames are put aside, not dropped.
  void unwind_to(std::size_t depth) {
    const std::span frames = current();
    for (std::size_t inner = depth + 2; inner < frames.size(); ++inner) {
      if (!may_be_on_another_stack(frames[inner], frames[inner - 1])) continue;
      suspended.add(bottom_frame(frames[inner].stack_pointer, frames[inner - 1].doubled_context),
                    frames.subspan(inner));
      break;
    }
    thread_.state.shadow_top = &frames[depth];
    go_on_in_top_frame();
  }

  void go_on_in_top_frame() {
    const bool from_called_stub = from_ != kNone && code_cache().blocks[from_].traits.was_called &&
                                  stack_pointer_ == thread_.state.shadow_top->stack_pointer;
    if (from_called_stub ||
        !same_function(function_of(*thread_.state.shadow_top), place_.function)) {
      imply_call(thread_, thread_.context(), end_of(from_), thread_.pc, style());
    }
  }

  [[nodiscard]] CallStyle style() const {
    return place_.is_entry || place_.area == nullptr ? CallStyle::kPlain : CallStyle::kIntoMiddle;
  }

  Thread& thread_;
  BlockId from_;
  Address stack_pointer_;
  Place place_;
  std::optional<std::size_t> found_depth_;
};

}  // namespace

void land(Thread& thread, BlockId from, bool switched) {
  resolve_frames(thread);
  Landing(thread, from).resolve(switched);
  thread.counts.header.last_context = thread.state.shadow_top->doubled_context;
}

// A call may be a function's last instruction, so that its return falls into the next.
void land_after_return(Thread& thread, const CallSite& site) {
  thread.pc = site.return_address;
  const Place place = locate(thread.pc);
  if (place.is_stub || same_function(code_cache().blocks[site.block].function, place.function))
    return;
  resolve_frames(thread);
  imply_call(thread, thread.context(), end_of(site.block), thread.pc,
             place.is_entry ? CallStyle::kPlain : CallStyle::kIntoMiddle);
}

void count_implied_jump(Thread& thread, BlockId from) {
  if (!thread.variant.counts()) return;
  const BlockId to = block_for(thread.pc, code_cache().blocks[from].variant);
  if (code_cache().blocks[to].function != code_cache().blocks[from].function) return;
  EdgeId& edge = implied_jumps[{from, to}];
  if (edge == 0) edge = log_edge({from, to, 0, EdgeKind::kImpliedJump});
  ++thread.counts.edges[edge];
}

void begin_stack(Thread& thread) {
  thread.state.shadow_top = thread.shadow.reset(bottom_frame(thread[kRsp] + kEntrySlack));
  imply_call(thread, shared::kRootNode, {}, thread.pc, CallStyle::kPlain);
}

bool is_in_resolver(Thread& thread) {
  resolve_frames(thread);
  return describe_context(thread.context()).callee.style == CallStyle::kResolver;
}

void leave_resolver(Thread& thread) {
  const ContextInfo resolver = describe_context(thread.context());
  imply_call(thread, resolver.parent, end_of(resolver.callee.calling_block), thread.pc,
             CallStyle::kPlain);
}

void enter_signal_handler(Thread& thread, Address interrupted_pc, Address interrupted_stack_pointer,
                          Address trampoline) {
  imply_frame_at(thread, interrupted_pc, interrupted_pc, thread[kRsp] + kWordBytes, trampoline);
  thread.state.shadow_top->scratch = interrupted_stack_pointer;
  imply_frame_at(thread, trampoline, trampoline, thread[kRsp], thread.pc);
}

void leave_signal_handler(Thread& thread, Address frame) {
  const std::span frames = thread.shadow.frames(thread.state.shadow_top);
  const auto signal =
      std::find_if(frames.rbegin(), frames.rend() - 1,
                   [frame](const Frame& candidate) { return candidate.stack_pointer == frame; });
  if (signal == frames.rend() - 1) return land(thread, kNone, true);
  const Address interrupted_pc = signal->site->return_address;
  const Address interrupted_stack_pointer = signal->scratch;
  thread.state.shadow_top = &*signal - 1;
  if (thread.pc == interrupted_pc && thread[kRsp] == interrupted_stack_pointer) return;

  // Runtimes turn a signal into a call, by pushing an address and setting the program counter.
  Address pushed = 0;
  if (thread[kRsp] == interrupted_stack_pointer - kWordBytes &&
      read_program(thread[kRsp], pushed) &&
      same_function(locate(pushed).function, locate(interrupted_pc).function)) {
    imply_frame_at(thread, interrupted_pc, pushed, thread[kRsp], thread.pc);
  } else {
    land(thread, kNone, thread[kRsp] != interrupted_stack_pointer);
  }
}

}  // namespace callscope::engine
