#include "sample/sample_tree.h"

#include "profile/assembler.h"

namespace callscope::sample {

std::uint32_t SampleTree::add_thread(SampledThread thread) {
  // Each thread's moments must be able to shrink to one.
  if (const std::size_t most_threads = moment_limit_ / 4; threads_.size() >= most_threads) {
    has_merged_ = true;
    if (threads_.size() > most_threads) return most_threads;
    thread = {.command = "[other processes]", .name = "[other threads]"};
  }
  thread.root = nodes_.size();
  nodes_.push_back({kNoId, 0});
  threads_.push_back(std::move(thread));
  return threads_.size() - 1;
}

PlaceId SampleTree::place_id(const Place& place) {
  constexpr std::size_t kMostPlaces = 1U << 22U;
  const void* owner = place.object != nullptr ? static_cast<const void*>(place.object) : place.jit;
  const PlaceKey key{owner, place.address,
                     place.generation * 8 + static_cast<unsigned>(place.kind)};
  const auto [entry, is_new] = place_ids_.try_emplace(key, places_.size());
  if (!is_new) return entry->second;
  if (places_.size() >= kMostPlaces && place.kind != Place::Kind::kMarker) {
    place_ids_.erase(entry);
    has_merged_ = true;
    return marker(Marker::kMerged);
  }
  if (place.object != nullptr) objects_.insert(place.object->shared_from_this());
  places_.push_back(place);
  return entry->second;
}

// Most nodes are made right after their parent. Those are found there, and stay out of the map.
NodeId SampleTree::find_or_add(NodeId parent, PlaceId place, FrameMethod link, std::size_t limit) {
  const std::uint64_t key =
      std::uint64_t{parent} << 32U | place << 3U | static_cast<unsigned>(link);
  const Node wanted{parent, static_cast<std::uint32_t>(key)};
  const NodeId next = parent + 1;
  if (next < nodes_.size() && nodes_[next] == wanted) return next;
  if (nodes_.size() >= limit) {
    const auto known = children_.find(key);
    return known == children_.end() ? kNoId : known->second;
  }
  if (next == nodes_.size()) {
    nodes_.push_back(wanted);
    return next;
  }
  const auto [entry, is_new] = children_.try_emplace(key, nodes_.size());
  if (is_new) nodes_.push_back(wanted);
  return entry->second;
}

NodeId SampleTree::child(NodeId parent, PlaceId place, FrameMethod link) {
  return parent == kNoId ? kNoId : find_or_add(parent, place, link, node_limit_);
}

NodeId SampleTree::merged_node(std::uint32_t thread, PlaceId innermost) {
  constexpr std::size_t kRoomForLeaves = 300'000;
  has_merged_ = true;
  const NodeId merged =
      find_or_add(threads_[thread].root, marker(Marker::kMerged), FrameMethod::kTables, kNoId);
  const NodeId leaf =
      find_or_add(merged, innermost, FrameMethod::kTables, node_limit_ + kRoomForLeaves);
  return leaf == kNoId ? merged : leaf;
}

void SampleTree::add_cost(NodeId node, std::uint32_t column, std::uint64_t amount) {
  if (amount == 0) return;
  while (cost_row_of_node_.size() <= node) cost_row_of_node_.push_back(kNoId);
  std::uint32_t& row = cost_row_of_node_[node];
  if (row == kNoId) row = cost_rows_++;
  if (column >= costs_.size()) costs_.resize(column + 1);
  while (costs_[column].size() <= row) costs_[column].push_back(0);
  add_checked(costs_[column][row], amount);
}

void SampleTree::append_moment(const Moment& moment) {
  std::uint32_t& last = threads_[moment.thread].last_moment;
  if (last == kNoId || moments_[last].samples >= samples_per_moment_) {
    last = moments_.size();
    moments_.push_back(moment);
    return;
  }
  Moment& open = moments_[last];
  if (moment.samples > open.samples) open.node = moment.node;
  open.samples += moment.samples;
  open.time = moment.time;
}

void SampleTree::add_moment(const Moment& moment) {
  append_moment(moment);
  if (moments_.size() < moment_limit_) return;
  while (moments_.size() > moment_limit_ / 4 * 3) {
    samples_per_moment_ *= 2;
    for (SampledThread& thread : threads_) thread.last_moment = kNoId;
    for (const Moment& each : std::exchange(moments_, {})) append_moment(each);
  }
}

}  // namespace callscope::sample
