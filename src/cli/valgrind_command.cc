#include "cli/command.h"
#include "compat/commands.h"

namespace callscope {
namespace {

constexpr ExitStatuses kValgrindStatuses{.failure = 1, .wrong_usage = 1, .output_closed = 0};

template <auto kRun>
int with_own_flags(OptionParser& parser) {
  return kRun(parser.unparsed_arguments());
}

const CommandRegistration kValgrindCommand({.name = "valgrind",
                                            .summary = "Stand in for Callgrind or Cachegrind",
                                            .statuses = kValgrindStatuses,
                                            .run = with_own_flags<compat::run_valgrind>,
                                            .has_own_link = true});
const CommandRegistration kCallgrindControlCommand(
    {.name = "callgrind_control",
     .summary = {},
     .statuses = kValgrindStatuses,
     .run = with_own_flags<compat::run_callgrind_control>,
     .has_own_link = true});
const CommandRegistration kCallgrindAnnotateCommand(
    {.name = "callgrind_annotate",
     .summary = {},
     .statuses = kValgrindStatuses,
     .run = with_own_flags<compat::run_callgrind_annotate>,
     .has_own_link = true});

}  // namespace
}  // namespace callscope
