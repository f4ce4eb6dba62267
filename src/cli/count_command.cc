#include <algorithm>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/debug_search_options.h"
#include "count/count.h"
#include "profile/profile_file.h"

namespace callscope {
namespace {

int run_count(OptionParser& parser) {
  // In the order of CpuLevel.
  const std::vector<std::string> cpu_levels{"native", "x86-64", "x86-64-v2", "x86-64-v3",
                                            "x86-64-v4"};
  count::CountOptions options;
  options.output = kDefaultProfileName;
  std::string cpu = cpu_levels.front();
  std::uint64_t context_limit = options.context_limit;

  parser.quiet_flag();
  parser.text("-o,--output", "FILE", options.output,
              "Write the profile here, not to callscope.prof. Takes %p, %r, %h and %q{VAR}");
  parser.choice("--cpu", "LEVEL", cpu_levels, cpu,
                "Show the program this processor, the same on every machine");
  parser.number("--max-contexts", "N", context_limit,
                "Merge the stacks of a process after this many");
  add_debug_search_options(parser, options.debug_search);
  parser.program(options.command);
  parser.footer("Example:\n  callscope count -- python3 script.py\n  callscope report");
  parser.parse();

  if (options.command.empty()) throw UsageError("no command to run. Give one after `--`.");
  if (context_limit == 0 || context_limit > shared::kDefaultContextLimit) {
    throw UsageError("--max-contexts takes a number from 1 to {}.", shared::kDefaultContextLimit);
  }
  options.context_limit = context_limit;
  options.cpu_level =
      static_cast<shared::CpuLevel>(std::ranges::find(cpu_levels, cpu) - cpu_levels.begin());
  options.keeps_previous_output = options.output == kDefaultProfileName;
  return count::count_command(options);
}

const CommandRegistration kRegistration({.name = "count",
                                         .summary = "Count every call and instruction of a command",
                                         .statuses = kRecorderStatuses,
                                         .run = run_count});

}  // namespace
}  // namespace callscope
