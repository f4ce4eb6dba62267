// The samples of a recording, by address. Names come later, so that recording stays quick.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <memory>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "sample/jit_code.h"
#include "unwind/code_object.h"

namespace callscope::sample {

using PlaceId = std::uint32_t;
using NodeId = std::uint32_t;

// Frames that are no code.
enum class Marker : std::uint8_t {
  kIncomplete,
  kMerged,
  kWaitingForCpu,
  kUnseenWait,
  kMissingFrames
};

struct Place {
  enum class Kind : std::uint8_t { kObject, kGenerated, kKernel, kUnknown, kMarker };

  Kind kind = Kind::kUnknown;
  std::uint64_t address = 0;  // Or a Marker.
  CodeObject* object = nullptr;
  JitCode* jit = nullptr;
  std::uint64_t generation = 0;
  std::uint64_t first_seen = 0;
};

struct SampledThread {
  std::uint32_t pid = 0;
  std::uint32_t parent_pid = 0;
  std::uint32_t tid = 0;
  std::string command;
  std::string name;
  NodeId root = kNoId;
  std::uint32_t last_moment = kNoId;
};

// Some samples of one thread, up to `time`.
struct Moment {
  std::uint64_t time;
  std::uint64_t samples;
  NodeId node;
  std::uint32_t thread;
};

// Every table has a bound, past which it loses detail but never a cost.
class SampleTree {
 public:
  struct Node {
    NodeId parent;  // kNoId for a thread's root, which is no frame.
    std::uint32_t place_and_link;

    bool operator==(const Node&) const = default;
    [[nodiscard]] PlaceId place() const { return place_and_link >> 3U; }
    // How the parent was found: kTables, or a guess.
    [[nodiscard]] FrameMethod link() const { return static_cast<FrameMethod>(place_and_link & 7U); }
  };

  static constexpr std::size_t kDefaultNodeLimit = 7'000'000;
  static constexpr std::size_t kDefaultMomentLimit = 1U << 20U;

  explicit SampleTree(std::size_t node_limit, std::size_t moment_limit = kDefaultMomentLimit)
      : node_limit_(node_limit), moment_limit_(moment_limit) {}

  std::uint32_t add_thread(SampledThread thread);
  // Keeps the place's object alive. That of `place.jit` is the caller's to keep.
  PlaceId place_id(const Place& place);
  PlaceId marker(Marker marker) {
    return place_id({Place::Kind::kMarker, static_cast<std::uint64_t>(marker)});
  }
  void keep_alive(const std::shared_ptr<JitCode>& jit) { jits_.insert(jit); }

  // kNoId if it would be new and the tree is full, or if `parent` is kNoId.
  NodeId child(NodeId parent, PlaceId place, FrameMethod link = FrameMethod::kTables);
  // Where a stack goes that finds no room.
  NodeId merged_node(std::uint32_t thread, PlaceId innermost);

  void add_cost(NodeId node, std::uint32_t column, std::uint64_t amount);
  void add_moment(const Moment& moment);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }
  [[nodiscard]] bool has_cost(NodeId node) const {
    return node < cost_row_of_node_.size() && cost_row_of_node_[node] != kNoId;
  }
  // Only for a node that has one.
  [[nodiscard]] std::uint64_t cost(NodeId node, std::uint32_t column) const {
    const std::uint32_t row = cost_row_of_node_[node];
    return column < costs_.size() && row < costs_[column].size() ? costs_[column][row] : 0;
  }
  [[nodiscard]] const std::vector<Moment>& moments() const { return moments_; }
  [[nodiscard]] std::vector<SampledThread>& threads() { return threads_; }
  [[nodiscard]] const std::vector<SampledThread>& threads() const { return threads_; }
  [[nodiscard]] const auto& jits() const { return jits_; }
  [[nodiscard]] bool has_merged() const { return has_merged_; }
  [[nodiscard]] std::uint64_t samples_per_moment() const { return samples_per_moment_; }
  [[nodiscard]] std::size_t node_limit() const { return node_limit_; }

 private:
  struct PlaceKey {
    const void* owner;
    std::uint64_t address;
    std::uint64_t generation_and_kind;

    bool operator==(const PlaceKey&) const = default;
    // The address alone nearly always tells places apart, so one round of mixing will do.
    struct Hash {
      std::size_t operator()(const PlaceKey& key) const {
        return absl::HashOf(key.address ^ (reinterpret_cast<std::uintptr_t>(key.owner) << 16U) ^
                            (key.generation_and_kind << 40U));
      }
    };
  };

  NodeId find_or_add(NodeId parent, PlaceId place, FrameMethod link, std::size_t limit);
  void append_moment(const Moment& moment);

  std::size_t node_limit_;
  std::size_t moment_limit_;
  std::vector<SampledThread> threads_;
  std::vector<Place> places_;
  absl::flat_hash_map<PlaceKey, PlaceId, PlaceKey::Hash> place_ids_;
  absl::flat_hash_set<std::shared_ptr<CodeObject>> objects_;
  absl::flat_hash_set<std::shared_ptr<JitCode>> jits_;
  std::vector<Node> nodes_;
  absl::flat_hash_map<std::uint64_t, NodeId> children_;
  std::vector<std::uint32_t> cost_row_of_node_;  // Most nodes are only callers, and have none.
  std::uint32_t cost_rows_ = 0;
  CostColumns costs_;  // A column ends with its last cost.
  std::vector<Moment> moments_;
  std::uint64_t samples_per_moment_ = 1;
  bool has_merged_ = false;
};

}  // namespace callscope::sample
