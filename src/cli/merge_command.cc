#include <unistd.h>

#include "analysis/profile_sum.h"
#include "analysis/sampling.h"
#include "cli/command.h"
#include "formats/load_profile.h"
#include "profile/profile_check.h"
#include "profile/profile_file.h"
#include "support/messages.h"
#include "support/text.h"

namespace callscope {
namespace {

int run_merge(OptionParser& parser) {
  std::vector<std::string> paths;
  std::string output_path;
  bool sums_threads = false;
  parser.positionals("FILE", paths, "The profiles, in any formats");
  parser.text("-o,--output", "OUT", output_path, "The profile to write");
  parser.flag("--sum-threads", sums_threads, "Make one thread of all, which takes far less room");
  parser.quiet_flag();
  parser.footer(
      "Examples:\n"
      "  callscope merge rank-*.prof -o all.prof\n"
      "  callscope merge counted.prof sampled.prof -o both.prof && callscope report both.prof");
  parser.parse();
  if (paths.empty()) throw UsageError("name the profiles to merge");
  if (output_path.empty()) throw UsageError("name the file to write with -o");
  OutputFile output(output_path);
  if (isatty(output.descriptor()) != 0) throw UsageError("a profile is not for a terminal");

  ProfileSum sum(sums_threads ? ProfileSum::Threads::kSummed : ProfileSum::Threads::kApart);
  for (const std::string& path : paths) {
    InputFile input(path);
    const Profile part = load_profile(input);
    blaming(input.name(), [&] { sum.add(part); });
  }
  const Profile profile = sum.take();
  blaming("the sum", [&] { check_profile(profile); });
  write_profile(profile, output);
  output.commit();
  print_note(format_text(
      "merged {} into {}.{}", counted(paths.size(), "profile", "profiles"), output.path(),
      find_timing_events(profile) ? " Its report has times per call and instructions per ns."
                                  : ""));
  return 0;
}

const CommandRegistration kMergeCommand(
    {.name = "merge",
     .summary = "Sum profiles, or join exact counts with sampled times",
     .statuses = kReaderStatuses,
     .run = run_merge});

}  // namespace
}  // namespace callscope
