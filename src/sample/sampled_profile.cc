#include "sample/sampled_profile.h"

#include "analysis/grouping.h"
#include "profile/stack_adder.h"
#include "sample/clock.h"
#include "sample/place_names.h"
#include "support/text.h"
#include "symbols/profile_naming.h"

namespace callscope::sample {
namespace {

std::vector<NodeId> parents_of(const SampleTree& tree) {
  std::vector<NodeId> parents;
  parents.reserve(tree.nodes().size());
  for (const SampleTree::Node& node : tree.nodes()) parents.push_back(node.parent);
  return parents;
}

class TreeCopier {
 public:
  TreeCopier(const Recording& recording, Profile& profile)
      : tree_(recording.tree),
        profile_(profile),
        assembler_(profile),
        names_(recording.kernel, profile, assembler_),
        children_(parents_of(tree_), tree_.nodes().size()),
        location_of_place_(tree_.places().size(), kNoId),
        context_of_node_(tree_.nodes().size(), kNoId),
        is_needed_(tree_.nodes().size()) {
    for (const Event& event : recording.events) assembler_.event(event);
    for (NodeId node = tree_.nodes().size(); node-- > 0;) {
      if (tree_.has_cost(node)) is_needed_[node] = true;
      const NodeId parent = tree_.nodes()[node].parent;
      if (is_needed_[node] && parent != kNoId) is_needed_[parent] = true;
    }
  }

  void copy_threads() {
    StackAdder adder(profile_, assembler_);
    for (const SampledThread& thread : tree_.threads()) {
      thread_of_row_.push_back(0);
      if (!is_needed_[thread.root]) continue;
      const Thread& added = assembler_.select_thread(
          {thread.pid, thread.parent_pid, profile_.strings.intern(thread.command)}, thread.tid,
          profile_.strings.intern(thread.name), true);
      thread_of_row_.back() = &added - profile_.threads.data();
      copy_stacks(thread.root, adder);
    }
  }

  void copy_timeline(std::uint64_t start_time) {
    std::vector<Moment> moments = tree_.moments();
    if (!std::ranges::is_sorted(moments, {}, &Moment::time)) {
      std::ranges::stable_sort(moments, {}, &Moment::time);
    }
    for (const Moment& moment : moments) {
      Timeline& timeline = profile_.threads[thread_of_row_[moment.thread]].timeline;
      timeline.time.push_back((std::max(moment.time, start_time) - start_time) / kMicrosecond);
      timeline.context.push_back(context_of_node_[moment.node]);
      timeline.samples.push_back(moment.samples);
    }
  }

  PlaceNames& names() { return names_; }

 private:
  void copy_stacks(NodeId root, StackAdder& adder) {
    std::vector<std::uint64_t> costs(profile_.events.size());
    std::vector<std::pair<NodeId, std::size_t>> pending;  // With the number of outer frames.
    const auto push_children = [&](NodeId parent) {
      for (const NodeId child : children_[parent]) {
        if (is_needed_[child]) pending.emplace_back(child, adder.depth());
      }
    };
    for (push_children(root); !pending.empty();) {
      const auto [id, depth] = pending.back();
      pending.pop_back();
      const SampleTree::Node& node = tree_.nodes()[id];
      LocationId& location = location_of_place_[node.place()];
      if (location == kNoId) location = names_.location_of(tree_.places()[node.place()]);
      adder.truncate(depth);
      context_of_node_[id] = adder.push(location, node.link());
      if (tree_.has_cost(id)) {
        for (std::uint32_t column = 0; column < costs.size(); ++column) {
          costs[column] = tree_.cost(id, column);
        }
        adder.add(costs);
      }
      push_children(id);
    }
    adder.truncate(0);
  }

  const SampleTree& tree_;
  Profile& profile_;
  ProfileAssembler assembler_;
  PlaceNames names_;
  Grouping children_;
  std::vector<LocationId> location_of_place_;
  std::vector<ContextId> context_of_node_;
  std::vector<bool> is_needed_;
  std::vector<std::size_t> thread_of_row_;
};

void add_loss_caveats(const Recording& recording, std::vector<std::string>& caveats) {
  const SampleCounts& counts = recording.counts;
  if (counts.lost > 0) {
    caveats.push_back(
        format_text("The kernel dropped {} besides the {} here. A lower rate avoids that.",
                    counted(counts.lost, "sample", "samples"), with_commas(counts.taken)));
  }
  if (counts.throttled > 0) {
    caveats.push_back(format_text("The kernel throttled sampling {}. A lower rate avoids that.",
                                  counted(counts.throttled, "time", "times")));
  }
  if (counts.lost_side_records > 0) {
    caveats.push_back(format_text(
        "The kernel dropped {} of processes and mappings, so some code may have no name.",
        counted(counts.lost_side_records, "record", "records")));
  }
  if (recording.tree.has_merged()) {
    caveats.emplace_back(
        "There were too many stacks or threads to keep apart, so later ones are merged. Their "
        "costs are still whole.");
  }
  if (const std::uint64_t samples = recording.tree.samples_per_moment(); samples > 1) {
    caveats.push_back(format_text("The timeline shows one stack for every {} samples.", samples));
  }
}

}  // namespace

Profile make_profile(const Recording& recording, SourceLines lines) {
  Profile profile;
  profile.command = recording.command;
  profile.caveats = recording.caveats;
  add_loss_caveats(recording, profile.caveats);
  for (const std::shared_ptr<JitCode>& jit : recording.tree.jits()) jit->forget_names();
  TreeCopier copier(recording, profile);
  copier.copy_threads();
  copier.copy_timeline(recording.start_time);
  copier.names().add_caveats();
  if (lines == SourceLines::kWanted)
    add_source_positions(profile, copier.names().files_by_object());
  return profile;
}

}  // namespace callscope::sample
