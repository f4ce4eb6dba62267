#include <algorithm>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/debug_search_options.h"
#include "count/cache_geometry.h"
#include "count/count.h"
#include "profile/profile_file.h"

namespace callscope {
namespace {

void add_simulation_options(OptionParser& parser, shared::Settings& settings) {
  parser.flag("--cache-sim", settings.simulates_caches,
              "Count data accesses and simulate the I1, D1 and LL caches");
  parser.flag("--branch-sim", settings.simulates_branches,
              "Count branches and simulate their prediction");
  const auto add_cache = [&](const std::string& name, shared::CacheGeometry& cache,
                             std::string_view what) {
    parser.custom(
        name, "SIZE,WAYS,LINE",
        [&settings, &cache, name](const std::string& text) {
          try {
            cache = count::parse_cache(text);
          } catch (const Error& error) {
            throw Error("{}={}: {}.", name, text, error.what());
          }
          settings.simulates_caches = true;
        },
        format_text("Simulate this {}, not {},{},{}", what, cache.bytes, cache.ways,
                    cache.line_bytes));
  };
  add_cache("--I1", settings.instruction_cache, "instruction cache");
  add_cache("--D1", settings.data_cache, "data cache");
  add_cache("--LL", settings.last_cache, "last-level cache");
}

int run_count(OptionParser& parser) {
  // In the order of CpuLevel.
  const std::vector<std::string> cpu_levels{"native", "x86-64", "x86-64-v2", "x86-64-v3",
                                            "x86-64-v4"};
  count::CountOptions options;
  shared::Settings& settings = options.settings;
  options.output = kDefaultProfileName;
  std::string cpu = cpu_levels.front();
  std::uint64_t context_limit = settings.context_limit;
  std::vector<std::string> regions;
  std::string collects = "yes";
  std::string instruments = "yes";

  parser.quiet_flag();
  parser.text("-o,--output", "FILE", options.output,
              "Write the profile here, not to callscope.prof. Takes %p, %r, %h and %q{VAR}");
  add_simulation_options(parser, settings);
  parser.custom(
      "--only", "FUNCTION-GLOB", [&](const std::string& glob) { regions.push_back(glob); },
      "Count only while such a function is on the stack. May be given several times");
  parser.choice("--collect-atstart", "yes|no", {"yes", "no"}, collects,
                "With no, each thread counts only after its CALLGRIND_TOGGLE_COLLECT");
  parser.choice(
      "--instr-atstart", "yes|no", {"yes", "no"}, instruments,
      "With no, count only after `callscope control on` or a START_INSTRUMENTATION request");
  parser.choice("--cpu", "LEVEL", cpu_levels, cpu,
                "Show the program this processor, the same on every machine");
  parser.flag("--repeatable", settings.is_repeatable,
              "Fix the program's addresses and random bytes, for the same counts on every run");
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
  settings.context_limit = context_limit;
  settings.cpu_level =
      static_cast<shared::CpuLevel>(std::ranges::find(cpu_levels, cpu) - cpu_levels.begin());
  for (const std::string& pattern : regions) options.triggers.add(pattern, shared::kToggle, true);
  settings.toggles_nest = true;
  settings.collects_at_start = collects == "yes" && regions.empty();
  options.starts_paused = instruments == "no";
  options.keeps_previous_output = options.output == kDefaultProfileName;
  return count::count_command(options);
}

const CommandRegistration kCountCommand({.name = "count",
                                         .summary = "Count every call and instruction of a command",
                                         .statuses = kRecorderStatuses,
                                         .run = run_count});

}  // namespace
}  // namespace callscope
