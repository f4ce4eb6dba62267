#include <unistd.h>

#include "analysis/profile_sum.h"
#include "analysis/sampling.h"
#include "cli/command.h"
#include "formats/load_profile.h"
#include "profile/profile_check.h"
#include "profile/profile_file.h"
#include "profile/ranks.h"
#include "support/line_reader.h"
#include "support/messages.h"
#include "support/mpi_rank.h"
#include "support/text.h"

namespace callscope {
namespace {

struct MergeOptions {
  std::vector<std::string> paths;
  std::string list;
  std::string output;
  ProfileSum::Threads threads = ProfileSum::Threads::kApartIfFew;
};

MergeOptions parse_merge_options(OptionParser& parser) {
  MergeOptions options;
  bool sums_threads = false;
  bool keeps_threads = false;
  parser.positionals("FILE", options.paths, "The profiles, in any formats");
  parser.text("-o,--output", "OUT", options.output, "The profile to write");
  parser.text("--files-from", "LIST", options.list,
              "Also the profiles that LIST names, one on each line, or - for standard input");
  parser.flag("--sum-threads", sums_threads, "Make one thread of all, which takes far less room");
  parser.flag("--keep-threads", keeps_threads,
              format_text("Keep processes and threads apart even for more than {} profiles",
                          ProfileSum::kMostPartsApart));
  parser.quiet_flag();
  parser.footer(
      "The sum of an MPI job's files keeps each function's minimum, mean and maximum\n"
      "over the ranks.\n\n"
      "Examples:\n"
      "  callscope merge callscope-rank*.prof -o all.prof && callscope report all.prof "
      "--imbalance\n"
      "  find job -name '*.prof' | callscope merge --files-from - -o all.prof\n"
      "  callscope merge counted.prof sampled.prof -o both.prof && callscope report both.prof");
  parser.parse();
  if (options.paths.empty() && options.list.empty()) throw UsageError("name the profiles to merge");
  if (options.output.empty()) throw UsageError("name the file to write with -o");
  if (sums_threads && keeps_threads) {
    throw UsageError("--sum-threads does not go with --keep-threads");
  }
  if (sums_threads) options.threads = ProfileSum::Threads::kSummed;
  if (keeps_threads) options.threads = ProfileSum::Threads::kApart;
  return options;
}

// One file is open at a time. Returns how many there were.
std::size_t add_files(const MergeOptions& options, ProfileSum& sum) {
  std::size_t count = 0;
  const auto add = [&](std::string_view path) {
    InputFile input{std::string(path)};
    Profile part = load_profile(input);
    if (part.ranks.empty()) assign_rank(part, rank_in_file_name(path));
    blaming(input.name(), [&] { sum.add(part); });
    ++count;
  };
  for (const std::string& path : options.paths) add(path);
  if (options.list.empty()) return count;
  InputFile list(options.list);
  LineReader(list).for_each(add);
  if (count == 0) throw Error("{} names no profile. Give one path on each line.", list.name());
  return count;
}

int run_merge(OptionParser& parser) {
  const MergeOptions options = parse_merge_options(parser);
  OutputFile output(options.output);
  if (isatty(output.descriptor()) != 0) throw UsageError("a profile is not for a terminal");

  ProfileSum sum(options.threads);
  const std::size_t count = add_files(options, sum);
  const Profile profile = sum.take();
  blaming("the sum", [&] { check_profile(profile); });
  write_profile(profile, output);
  output.commit();
  if (options.threads == ProfileSum::Threads::kApartIfFew && sum.sums_threads()) {
    print_note("so many processes and threads are summed. --keep-threads keeps them apart.");
  }
  print_note(format_text(
      "merged {} into {}.{}", counted(count, "profile", "profiles"), output.path(),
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
