#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <set>
#include <string>
#include <vector>

#include "analysis/rank_sum.h"
#include "profile/assembler.h"

namespace callscope {

// Adds up profiles one at a time. Events of one name are summed, and the others stand side by side.
// Unless threads are kept apart, its size depends on the code that ran, and not on how many
// profiles there are.
class ProfileSum {
 public:
  enum class Threads { kApart, kApartIfFew, kSummed };
  // With kApartIfFew, all threads are summed once more parts or ranks than this have their own.
  static constexpr std::size_t kMostPartsApart = 16;

  explicit ProfileSum(Threads threads) : threads_(threads) {}

  // Throws Error if an event has another unit than before, or a total passes 64 bits.
  void add(const Profile& part);
  // Call it once, after at least one add().
  Profile take();

  [[nodiscard]] bool sums_threads() const { return threads_ == Threads::kSummed; }

 private:
  // What each id of the part that is being added stands for in the sum.
  struct Translation {
    std::vector<std::size_t> events;
    std::vector<StringId> strings;  // kNoId until it is needed.
    std::vector<ObjectId> objects;
    std::vector<FunctionId> functions;
    std::vector<LocationId> locations;
  };

  StringId translate(const Profile& part, StringId id, Translation& ids);
  void add_command(std::string_view command);
  void add_events(const Profile& part, Translation& ids);
  ObjectId find_object(const Object& object);
  void add_functions(const Profile& part, Translation& ids);
  FunctionId find_namesake(const Function& function, const std::vector<bool>& is_taken);
  void add_locations(const Profile& part, Translation& ids);
  void add_threads(const Profile& part, Translation& ids);
  void sum_threads_so_far();
  void add_to_summed_thread(const Thread& thread, const Translation& ids);
  void add_stacks(const Thread& thread, const Translation& ids);
  void add_rows(const Thread& thread, const Translation& ids);
  void add_caveat(const std::string& caveat);

  Threads threads_;
  Profile sum_;
  ProfileAssembler assembler_{sum_};
  absl::flat_hash_map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>, FunctionId>
      functions_;
  absl::flat_hash_map<StringId, std::vector<FunctionId>> functions_named_;
  absl::flat_hash_map<std::array<std::uint32_t, 4>, InlineFrameId> inline_frames_;
  std::vector<std::uint64_t> totals_;        // By event.
  std::vector<std::size_t> parts_of_event_;  // By event.
  RankSum ranks_;
  std::size_t parts_apart_ = 0;
  std::set<std::string> commands_;
  bool has_uncounted_commands_ = false;
  std::set<std::string> caveats_;
};

}  // namespace callscope
