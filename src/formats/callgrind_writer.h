#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// The choices that Callgrind's own flags give.
struct CallgrindStyle {
  bool has_addresses = true;
  bool has_lines = true;
  bool has_jumps = true;
  bool compresses_names = true;
  bool compresses_positions = true;
  bool describes_events = true;

  std::uint32_t pid = 0;     // Zero for that of the profile's first process.
  std::uint32_t thread = 0;  // Zero for none.
  int part = 1;
  bool continues_file = false;
  std::string trigger = "Program termination";
  std::vector<std::string> descriptions = {};
  // The count to write for calls that began before counting did. Without one they are left out,
  // because callgrind_annotate books the cost after `calls=0` as the caller's own.
  std::optional<std::uint64_t> calls_of_open_edges = std::nullopt;
};

// One part in the Callgrind format, summed over all processes and threads, with every event.
void write_callgrind_part(const Profile& profile, const CallgrindStyle& style, OutputFile& output);
inline void write_callgrind(const Profile& profile, OutputFile& output) {
  write_callgrind_part(profile, {}, output);
}

}  // namespace callscope
