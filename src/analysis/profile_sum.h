#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <set>
#include <string>
#include <vector>

#include "profile/assembler.h"

namespace callscope {

// Adds up profiles one at a time. Events of one name are summed, and the others stand side by side.
class ProfileSum {
 public:
  enum class Threads { kApart, kSummed };

  explicit ProfileSum(Threads threads) : threads_(threads) {}

  // Throws Error if an event has another unit than before, or a total passes 64 bits.
  void add(const Profile& part);
  // Call it once, after at least one add().
  Profile take();

 private:
  // What each id of the part that is being added stands for in the sum.
  struct Translation {
    std::vector<std::size_t> events;
    std::vector<StringId> strings;
    std::vector<ObjectId> objects;
    std::vector<FunctionId> functions;
    std::vector<LocationId> locations;
  };

  void add_events(const Profile& part, Translation& ids);
  ObjectId find_object(const Object& object);
  void add_functions(const Profile& part, Translation& ids);
  FunctionId find_namesake(const Function& function, const std::vector<bool>& is_taken);
  void add_locations(const Profile& part, Translation& ids);
  void add_stacks(const Thread& thread, const Translation& ids);
  void add_rows(const Thread& thread, const Translation& ids);
  void add_caveat(const std::string& caveat);

  Threads threads_;
  Profile sum_;
  ProfileAssembler assembler_{sum_};
  absl::flat_hash_map<std::array<std::uint64_t, 3>, FunctionId> functions_;
  absl::flat_hash_map<StringId, std::vector<FunctionId>> functions_named_;
  absl::flat_hash_map<std::array<std::uint32_t, 4>, InlineFrameId> inline_frames_;
  std::vector<std::uint64_t> totals_;        // By event.
  std::vector<std::size_t> parts_of_event_;  // By event.
  std::set<std::string> commands_;
  std::set<std::string> caveats_;
};

}  // namespace callscope
