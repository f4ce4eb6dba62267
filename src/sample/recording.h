// Where samples from every source become stacks: perf events, the timer and perf.data.
#pragma once

#include "sample/outer_frames.h"
#include "sample/sample_tree.h"
#include "sample/task_table.h"

namespace callscope::sample {

struct RawSample {
  std::uint64_t time = 0;
  std::uint64_t ip = 0;
  bool is_in_kernel = false;
  Bytes chain = {};  // As in PerfSample.
  // The user's registers and stack. Without an architecture, only the chain tells of the stack.
  const Architecture* architecture = nullptr;
  Registers registers = {};
  Bytes stack = {};
  // If so, a stack whose outer frames are not to be had yet gets no node, to be offered again.
  bool may_wait = false;
};

struct SampleCounts {
  std::uint64_t taken = 0;
  std::uint64_t whole = 0;
  std::uint64_t guessed = 0;
  std::uint64_t lost = 0;
  std::uint64_t throttled = 0;  // Times that the kernel suspended sampling.
  std::uint64_t lost_side_records = 0;
};

// How to name the kernel's code.
struct KernelCode {
  struct Module {
    std::uint64_t start;
    std::uint64_t end;
    std::string name;
  };

  bool is_running_here = true;
  std::uint64_t shift = 0;  // To the running kernel's addresses, if it was another boot.
  std::vector<Module> modules;
};

inline constexpr std::string_view kMixedSamplesCaveat =
    "'samples' counts those of all events together. Choose one with --event.";

struct RecordingOptions {
  bool exact_frames = false;
  std::size_t node_limit = SampleTree::kDefaultNodeLimit;
};

class Recording {
 public:
  // The first column of costs counts samples.
  static constexpr std::uint32_t kSamplesColumn = 0;

  Recording(LiveObjects* live, const RecordingOptions& options);

  BookedStack book(TrackedThread& thread, const RawSample& sample);
  // For a stack that was unwound elsewhere.
  BookedStack book(TrackedThread& thread, const UnwoundStack& stack, std::uint64_t time);
  // A marker below a booked stack, or on its own if that has no node.
  BookedStack book(TrackedThread& thread, const BookedStack& outer, Marker marker);
  void add_samples(TrackedThread& thread, const BookedStack& stack, std::uint64_t time,
                   std::uint64_t samples);

  // The index of its column.
  std::uint32_t add_event(Event event);
  void rename(TrackedThread& thread, std::string_view name);
  // Forgets the samples so far. Every BookedStack becomes invalid.
  void restart(std::uint64_t time);

  [[nodiscard]] const UnwindOptions& unwinding() const { return unwinding_; }
  // The time of the last sample whose copy of the stack did not suffice.
  [[nodiscard]] std::uint64_t last_cut_time() const { return last_cut_time_; }
  // Before this time, that thread's stack is unlikely to be read again.
  [[nodiscard]] std::uint64_t next_deep_read() const { return next_deep_read_; }

  TaskTable tasks;
  SampleTree tree;
  SampleCounts counts;
  KernelCode kernel;
  std::string command;
  std::vector<Event> events;
  std::vector<std::string> caveats;
  std::uint64_t start_time = 0;

 private:
  NodeId root_of(TrackedThread& thread);
  PlaceId place_of(TrackedThread& thread, const UnwoundFrame& frame, std::uint64_t time);
  NodeId add_frames(TrackedThread& thread, NodeId outer, std::span<const UnwoundFrame> frames,
                    FrameMethod outer_link, std::uint64_t time);
  NodeId or_merged(TrackedThread& thread, NodeId node, const UnwoundFrame& innermost,
                   std::uint64_t time);
  NodeId add_whole_stack(TrackedThread& thread, const UnwoundStack& stack, std::uint64_t time);
  BookedStack book_user_stack(TrackedThread& thread, const RawSample& sample);
  std::optional<BookedStack> book_cut_stack(TrackedThread& thread, const RawSample& sample);
  BookedStack book_chain(TrackedThread& thread, const RawSample& sample);
  void split_chain(const RawSample& sample);

  UnwindOptions unwinding_;
  LaterReader later_reader_;
  UnwoundStack stack_;
  std::vector<std::uint64_t> kernel_chain_;
  std::vector<std::uint64_t> user_chain_;
  std::uint64_t last_cut_time_ = 0;
  std::uint64_t next_deep_read_ = 0;
};

}  // namespace callscope::sample
