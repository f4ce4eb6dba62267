#include "cli/command.h"
#include "cli/sampling_options.h"
#include "formats/pprof_writer.h"
#include "profile/profile_file.h"
#include "sample/sample.h"

namespace callscope {
namespace {

int run_sample(OptionParser& parser) {
  sample::SampleOptions options;
  options.output = kDefaultProfileName;
  std::string format;
  std::uint64_t node_limit = sample::SampleTree::kDefaultNodeLimit;
  parser.quiet_flag();
  parser.text("-o,--output", "FILE", options.output,
              "Write the profile here, not to callscope.prof. Takes %p, %r, %h and %q{VAR}");
  add_seconds_option(parser, "-d,--duration", options.duration, "Stop recording after this long");
  add_seconds_option(parser, "--every", options.period,
                     "Write each such period to FILE.1, FILE.2 and so on, and the last to FILE");
  parser.choice("--format", "FORMAT", {"callscope", "pprof"}, format,
                "The format to write, if not pprof with --every and callscope's own without");
  add_sampling_options(parser, options.session);
  parser.number("--max-contexts", "N", node_limit, "Merge new stacks after this many frames");
  parser.program(options.session.command);
  parser.footer(
      "With -p, -t, -a or --cgroup, a command only sets how long to record.\n\n"
      "Examples:\n"
      "  callscope sample -- python3 script.py && callscope report --inclusive\n"
      "  callscope sample --wall -d 10 -p 1234\n"
      "  callscope sample -p 1234 --every 60 -o spool/%h-%p.pprof\n"
      "  callscope sample -a -d 5 && callscope report --by process");
  parser.parse();
  check_sampling_options(options.session);
  if (options.period != 0 && is_stream(options.output))
    throw UsageError("--every needs a file to number");
  if (format == "pprof" || (format.empty() && options.period != 0)) options.write = write_pprof;
  constexpr std::uint64_t kHighestLimit = 1'000'000'000;
  if (node_limit == 0 || node_limit > kHighestLimit) {
    throw UsageError("--max-contexts takes a number from 1 to {}", kHighestLimit);
  }
  options.session.recording.node_limit = node_limit;
  options.keeps_previous_output = options.output == kDefaultProfileName;
  return sample::sample_to_file(options);
}

const CommandRegistration kSampleRegistration(
    {.name = "sample",
     .summary = "Sample where the time of a command, a process or the machine goes",
     .statuses = kRecorderStatuses,
     .run = run_sample});

}  // namespace
}  // namespace callscope
