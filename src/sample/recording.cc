#include "sample/recording.h"

#include <linux/perf_event.h>

#include "sample/clock.h"

namespace callscope::sample {
namespace {

// How the caller of `frames[index]` was found.
FrameMethod link_of(std::span<const UnwoundFrame> frames, std::size_t index,
                    FrameMethod outermost) {
  const FrameMethod method = index + 1 < frames.size() ? frames[index + 1].method : outermost;
  return is_guess(method) ? method : FrameMethod::kTables;
}

// Marks the seam between the `copied` inner frames and the `outer` others. Each place of the mark
// makes a new branch of the tree, so in a deep recursion it moves inwards to a round depth.
void mark_seam(std::vector<UnwoundFrame>& frames, std::size_t copied, std::size_t outer,
               FrameMethod method, FrameMethod& outer_link) {
  constexpr std::size_t kRoundDepth = 128;
  const std::size_t first_guess = copied - (copied > 2 * kRoundDepth ? -outer % kRoundDepth : 0);
  (first_guess < frames.size() ? frames[first_guess].method : outer_link) = method;
}

// Whether `old` is the deeper, and has the same `outer` frames.
bool covers(const KnownStack& old, const KnownStack& fresh, std::size_t outer) {
  const auto is_same = [](const KnownFrame& left, const KnownFrame& right) {
    return left.pc == right.pc && left.frame_address == right.frame_address;
  };
  return old.frames.size() > fresh.frames.size() && outer <= fresh.frames.size() &&
         std::equal(fresh.frames.data(), fresh.frames.data() + outer, old.frames.data(), is_same);
}

// As locate_frame(), without the site that only unwinding needs.
UnwoundFrame locate_innermost(const AddressSpace& space, std::uint64_t pc) {
  const CodeMapping* mapping = space.find(pc);
  if (mapping == nullptr || mapping->object == nullptr) {
    return {.pc = pc, .address = pc, .is_in_code = mapping != nullptr};
  }
  const auto address = mapping->object->address_at(pc - mapping->start + mapping->file_offset);
  if (!address) return {.pc = pc, .address = pc};
  return {.pc = pc, .address = *address, .object = mapping->object.get(), .is_in_code = true};
}

}  // namespace

Recording::Recording(LiveObjects* live, const RecordingOptions& options)
    : tasks(live),
      tree(options.node_limit),
      events{{.name = "samples", .description = "", .accuracy = Accuracy::kSampled, .period = 1}},
      unwinding_{.most_frames = kMostSampledFrames, .may_guess = !options.exact_frames} {}

std::uint32_t Recording::add_event(Event event) {
  constexpr std::size_t kMostColumns = 256;
  if (events.size() == kMostColumns) throw Error("it has more than {} events", kMostColumns - 1);
  const std::string name = event.name;
  const auto is_namesake = [&](const Event& other) { return other.name == event.name; };
  for (int number = 2; std::any_of(events.begin(), events.end(), is_namesake); ++number) {
    event.name = format_text("{}#{}", name, number);
  }
  events.push_back(std::move(event));
  return events.size() - 1;
}

void Recording::rename(TrackedThread& thread, std::string_view name) {
  thread.name = name;
  TrackedProcess& process = *thread.process;
  if (thread.tid == process.pid && !process.has_command_line) process.command = name;
  if (thread.row != kNoId && tree.threads()[thread.row].tid != 0)
    tree.threads()[thread.row].name = name;
}

void Recording::restart(std::uint64_t time) {
  tree = SampleTree(tree.node_limit());
  counts = {};
  start_time = time;
  for (auto& [tid, thread] : tasks.threads()) {
    thread.row = kNoId;
    thread.last_sample = {};
    thread.open_stacks.clear();
    thread.last_stack = thread.deep_stack = {};
  }
}

NodeId Recording::root_of(TrackedThread& thread) {
  const TrackedProcess& process = *thread.process;
  if (!process.has_command_line && (thread.row == kNoId || !process.has_run)) {
    tasks.complete_command_line(thread);
    if (thread.row != kNoId && tree.threads()[thread.row].tid != 0) {
      tree.threads()[thread.row].command = process.command;
    }
  }
  if (thread.row == kNoId) {
    const auto id = [](pid_t number) { return static_cast<std::uint32_t>(std::max(number, 0)); };
    const std::string& name = thread.name.empty() ? process.command : thread.name;
    thread.row = tree.add_thread(
        {id(process.pid), id(process.parent_pid), id(thread.tid), process.command, name});
  }
  return tree.threads()[thread.row].root;
}

PlaceId Recording::place_of(TrackedThread& thread, const UnwoundFrame& frame, std::uint64_t time) {
  if (frame.object != nullptr)
    return tree.place_id({Place::Kind::kObject, frame.address, frame.object});
  if (!frame.is_in_code) return tree.place_id({Place::Kind::kUnknown});
  const std::shared_ptr<JitCode>& jit = tasks.jit_of(*thread.process);
  tree.keep_alive(jit);
  return tree.place_id({Place::Kind::kGenerated, frame.address, nullptr, jit.get(),
                        jit->generation_at(frame.address, time), time});
}

NodeId Recording::add_frames(TrackedThread& thread, NodeId outer,
                             std::span<const UnwoundFrame> frames, FrameMethod outer_link,
                             std::uint64_t time) {
  for (std::size_t index = frames.size(); index-- > 0 && outer != kNoId;) {
    outer = tree.child(outer, place_of(thread, frames[index], time),
                       link_of(frames, index, outer_link));
  }
  return outer;
}

NodeId Recording::or_merged(TrackedThread& thread, NodeId node, const UnwoundFrame& innermost,
                            std::uint64_t time) {
  return node != kNoId ? node : tree.merged_node(thread.row, place_of(thread, innermost, time));
}

// Most frames are those of the thread's last stack, and need no lookup.
NodeId Recording::add_whole_stack(TrackedThread& thread, const UnwoundStack& stack,
                                  std::uint64_t time) {
  constexpr std::uint8_t kLastingRepeats = 8;
  const TrackedProcess& process = *thread.process;
  KnownStack& known = thread.last_stack;
  if (known.space_version != process.space_version || (process.jit && process.jit->has_jitdump())) {
    known.frames.clear();
  }
  known.space_version = process.space_version;
  known.time = time;
  NodeId node = root_of(thread);
  std::uint64_t frame_address = 0;
  std::size_t depth = 0;
  std::size_t lasting = 0;
  for (std::size_t index = stack.frames.size(); index-- > 0; ++depth) {
    const UnwoundFrame& frame = stack.frames[index];
    KnownFrame now{frame.pc, frame_address, kNoId,
                   link_of(stack.frames, index, FrameMethod::kTables), frame.is_return_address};
    if (depth < known.frames.size() && known.frames[depth].pc == now.pc &&
        known.frames[depth].link == now.link &&
        known.frames[depth].is_return_address == now.is_return_address) {
      known.frames[depth].frame_address = frame_address;
      if (known.frames[depth].repeats < kLastingRepeats) ++known.frames[depth].repeats;
      if (known.frames[depth].repeats == kLastingRepeats) ++lasting;
    } else {
      known.frames.resize(depth);
      now.node = tree.child(node, place_of(thread, frame, time), now.link);
      if (now.node == kNoId) return kNoId;
      known.frames.push_back(now);
    }
    node = known.frames[depth].node;
    frame_address = frame.stack_pointer;
  }
  known.frames.resize(depth);
  // Fibers and goroutines, whose stacks lie close together, end in a frame without a rule.
  const CodeSite* root = stack.frames.back().site;
  close_open_stacks(thread.open_stacks, known,
                    root != nullptr && !root->is_outermost ? lasting : 0);
  return node;
}

BookedStack Recording::book(TrackedThread& thread, const UnwoundStack& stack, std::uint64_t time) {
  const auto is_a_guess = [](const UnwoundFrame& frame) { return is_guess(frame.method); };
  BookedStack booked{kNoId, stack.is_whole(),
                     std::any_of(stack.frames.begin(), stack.frames.end(), is_a_guess)};
  booked.node =
      stack.is_whole()
          ? add_whole_stack(thread, stack, time)
          : add_frames(thread, tree.child(root_of(thread), tree.marker(Marker::kIncomplete)),
                       stack.frames, FrameMethod::kTables, time);
  booked.node = or_merged(thread, booked.node, stack.frames[0], time);
  return booked;
}

BookedStack Recording::book(TrackedThread& thread, const BookedStack& outer, Marker marker) {
  const NodeId root = root_of(thread);
  BookedStack booked = outer;
  booked.node = tree.child(outer.node == kNoId ? root : outer.node, tree.marker(marker));
  if (booked.node == kNoId) booked.node = tree.merged_node(thread.row, tree.marker(marker));
  return booked;
}

// Tries first the source that is nearer in time. So a reader that falls behind stops reading.
std::optional<BookedStack> Recording::book_cut_stack(TrackedThread& thread,
                                                     const RawSample& sample) {
  // Reading a long stack takes its cache lines from the thread, so the longer it is, the rarer.
  constexpr std::uint64_t kRestPerFrame = 2 * kMicrosecond;
  constexpr unsigned kSettlingReads = 8;
  last_cut_time_ = std::max(last_cut_time_, sample.time);
  const Architecture& architecture = *sample.architecture;
  const std::size_t copied = stack_.frames.size();
  std::optional<KnownCaller> known = find_known_caller(thread, architecture, stack_);

  FrameMethod outer_link = FrameMethod::kTables;
  const std::uint64_t now = monotonic_now();
  const bool is_known_nearer = known && now + thread.last_stack.time > 2 * sample.time;
  const bool may_read =
      tasks.is_live() && !is_known_nearer && (!known || sample.time >= thread.next_read);
  if (may_read &&
      later_reader_.complete(thread, architecture, !known && !sample.may_wait, stack_)) {
    const std::size_t read = stack_.frames.size() - copied;
    mark_seam(stack_.frames, copied, read, FrameMethod::kLaterRead, outer_link);
    const BookedStack booked = book(thread, stack_, sample.time);
    thread.last_stack.time = now;
    const bool is_settled = thread.reads_with_last_doubts >= kSettlingReads;
    thread.next_read = is_settled ? sample.time + read * kRestPerFrame : 0;
    next_deep_read_ = thread.next_read;
    if (!covers(thread.deep_stack, thread.last_stack, read)) thread.deep_stack = thread.last_stack;
    return booked;
  }
  if (!known && stack_.frames.size() > copied) {
    known = find_known_caller(thread, architecture, stack_);
    outer_link = FrameMethod::kOtherSample;
  }
  if (!known || !is_guess(outer_link)) stack_.frames.resize(copied);
  if (!known) return std::nullopt;
  const std::size_t read = stack_.frames.size() - copied;
  mark_seam(stack_.frames, copied, known->depth + read,
            read > 0 ? FrameMethod::kLaterRead : FrameMethod::kOtherSample, outer_link);
  const NodeId node = add_frames(thread, known->node, stack_.frames, outer_link, sample.time);
  return BookedStack{or_merged(thread, node, stack_.frames[0], sample.time), true, true};
}

BookedStack Recording::book_user_stack(TrackedThread& thread, const RawSample& sample) {
  TrackedProcess& process = *thread.process;
  StackCopy copy(sample.registers[sample.architecture->stack_pointer], sample.stack);
  Unwinder(*sample.architecture, process.space, copy, unwinding_, stack_).unwind(sample.registers);
  // While the kernel loads a program or ends one, the registers are those of no stack.
  const bool has_no_program =
      (!process.has_run || sample.stack.empty()) && !stack_.frames[0].is_in_code;
  if (sample.is_in_kernel && has_no_program) return {root_of(thread), true, false};
  root_of(thread);
  process.has_run = true;
  if (stack_.is_whole() || !unwinding_.may_guess) return book(thread, stack_, sample.time);

  std::vector<OpenStack>& all_open = thread.open_stacks;
  const auto found = std::ranges::find(all_open, sample.time, &OpenStack::time);
  OpenStack open{sample.time, stack_.frames.back().stack_pointer, thread.last_stack.frames.empty()};
  if (found != all_open.end()) {
    open = *found;
    all_open.erase(found);
  }
  const bool is_cut = stack_.end == StackEnd::kUnreadable;
  if (const auto booked = is_cut ? book_cut_stack(thread, sample) : std::nullopt) return *booked;
  if (sample.may_wait && (is_cut || !open.is_closed)) {
    all_open.push_back(open);
    return {};
  }
  if (open.outer == kNoId) return book(thread, stack_, sample.time);
  const NodeId gap =
      tree.child(open.outer, tree.marker(Marker::kMissingFrames), FrameMethod::kOtherSample);
  const NodeId node =
      add_frames(thread, gap, stack_.frames, FrameMethod::kOtherSample, sample.time);
  return {or_merged(thread, node, stack_.frames[0], sample.time), false, true};
}

// A chain does not say why it ended, so it gets no mark.
BookedStack Recording::book_chain(TrackedThread& thread, const RawSample& sample) {
  std::vector<UnwoundFrame>& frames = stack_.frames;
  frames.clear();
  const AddressSpace& space = thread.process->space;
  if (!user_chain_.empty()) frames.push_back(locate_innermost(space, user_chain_.front()));
  for (const std::uint64_t pc : std::span(user_chain_).subspan(frames.size())) {
    UnwoundFrame frame = locate_frame(kAmd64, space, pc, true);
    if (!frame.is_in_code) break;
    frame.method = FrameMethod::kFramePointer;
    frames.push_back(frame);
  }
  NodeId node = add_frames(thread, root_of(thread), frames, FrameMethod::kTables, sample.time);
  if (node == kNoId) node = or_merged(thread, node, frames[0], sample.time);
  return {node, true, frames.size() > 1};
}

void Recording::split_chain(const RawSample& sample) {
  kernel_chain_.clear();
  user_chain_.clear();
  std::vector<std::uint64_t>* part = sample.is_in_kernel ? &kernel_chain_ : &user_chain_;
  for (ByteReader chain(sample.chain); !chain.at_end();) {
    const std::uint64_t entry = chain.u64();
    if (entry >= PERF_CONTEXT_MAX) {
      part = entry == PERF_CONTEXT_KERNEL ? &kernel_chain_
             : entry == PERF_CONTEXT_USER ? &user_chain_
                                          : nullptr;
    } else if (part != nullptr) {
      part->push_back(entry);
    }
  }
  part = sample.is_in_kernel ? &kernel_chain_ : &user_chain_;
  if (part->empty()) part->push_back(sample.ip);
}

BookedStack Recording::book(TrackedThread& thread, const RawSample& sample) {
  split_chain(sample);
  BookedStack booked =
      sample.architecture != nullptr ? book_user_stack(thread, sample) : book_chain(thread, sample);
  if (booked.node == kNoId) return booked;
  for (std::size_t index = kernel_chain_.size(); index-- > 0;) {
    const PlaceId place =
        tree.place_id({Place::Kind::kKernel, kernel_chain_[index] - (index > 0 ? 1 : 0)});
    booked.node = tree.child(booked.node, place);
    if (index == 0 && booked.node == kNoId) booked.node = tree.merged_node(thread.row, place);
  }
  thread.last_sample = booked;
  return booked;
}

void Recording::add_samples(TrackedThread& thread, const BookedStack& stack, std::uint64_t time,
                            std::uint64_t samples) {
  if (samples == 0) return;
  tree.add_cost(stack.node, kSamplesColumn, samples);
  tree.add_moment({time, samples, stack.node, thread.row});
  counts.taken += samples;
  if (stack.is_whole) counts.whole += samples;
  if (stack.is_guessed) counts.guessed += samples;
}

}  // namespace callscope::sample
