#pragma once

#include "profile/profile_file.h"
#include "sample/session.h"

namespace callscope::sample {

struct SampleOptions {
  SessionOptions session;
  std::string output;
  bool keeps_previous_output = false;
  std::uint64_t duration = 0;  // Either may be 0.
  std::uint64_t period = 0;
  void (*write)(const Profile& profile, OutputFile& output) = write_profile;
};

// Records and writes the profile. Returns the exit status.
int sample_to_file(const SampleOptions& options);

// Such as "1,200 samples (0 lost, 0 throttled), 99.9% with whole stacks".
std::string describe_counts(const SampleCounts& counts);

}  // namespace callscope::sample
