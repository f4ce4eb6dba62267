#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "profile/profile_file.h"

namespace callscope {

// The profile of a made-up run, with the right answers for its first event. Those are noted
// step by step from the live stack, so they owe nothing to the analyses.
struct RandomRun {
  Profile profile;
  std::uint64_t total = 0;
  std::vector<std::uint64_t> self;       // By function.
  std::vector<std::uint64_t> inclusive;  // By function.
  std::vector<std::uint64_t> calls;      // By function.
  std::vector<std::uint64_t> inclusive_by_object;
  std::map<std::vector<FunctionId>, std::uint64_t> stacks;
};

// Each thread takes `steps` steps: a call, a return or some work. Few functions share fewer names,
// so recursion and namesakes are common.
RandomRun random_run(unsigned seed, std::size_t steps = 200);

// Calls `property` with the runs of some fixed seeds. Their functions have distinct names, full of
// what a format must escape.
void for_named_runs(const std::function<void(RandomRun&)>& property);

// The bytes of the profile's file.
using ProfileWriter = void (*)(const Profile& profile, OutputFile& output);
std::string encoded(const Profile& profile, ProfileWriter write = write_profile);

}  // namespace callscope
