#include <unistd.h>

#include <algorithm>
#include <array>

#include "analysis/totals.h"
#include "cli/command.h"
#include "formats/callgrind_writer.h"
#include "formats/folded_writer.h"
#include "formats/load_profile.h"
#include "profile/profile_file.h"
#include "support/messages.h"

namespace callscope {
namespace {

struct Format {
  std::string_view name;
  void (*write)(const Profile& profile, OutputFile& output);
  bool is_text = true;
  bool needs_stacks = false;
  bool holds_caveats = true;
};

constexpr std::array<Format, 3> kFormats{{
    {.name = "callgrind", .write = write_callgrind},
    {.name = "folded", .write = write_folded, .needs_stacks = true, .holds_caveats = false},
    {.name = "callscope", .write = write_profile, .is_text = false},
}};

struct ConvertOptions {
  std::string input = kDefaultProfileName;
  std::string output = "-";
  std::string event;
  Format format{};
};

ConvertOptions parse_options(OptionParser& parser) {
  ConvertOptions options;
  std::vector<std::string> names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  std::string to;
  parser.positional("FILE", options.input, "The profile (callscope.prof), or - for standard input");
  parser.choice("--to", "FORMAT", names, to, "The format to write");
  parser.text("-o,--output", "OUT", options.output, "The file to write, if not standard output");
  parser.text("--event", "E", options.event, "Keep only this event. Folded stacks hold only one");
  parser.quiet_flag();
  parser.footer(
      "Examples:\n"
      "  callscope convert --to callgrind -o callgrind.out && kcachegrind callgrind.out\n"
      "  callscope convert --to folded | flamegraph.pl > flames.svg");
  parser.parse();
  if (to.empty()) throw UsageError("name a format with --to, such as '--to callgrind'");
  options.format = *std::ranges::find(kFormats, to, &Format::name);
  return options;
}

int run_convert(OptionParser& parser) {
  const ConvertOptions options = parse_options(parser);
  InputFile input(options.input);
  OutputFile output(options.output);
  if (!options.format.is_text && isatty(output.descriptor()) != 0) {
    throw UsageError("this format is not for a terminal. Name a file with -o");
  }
  Profile profile = load_profile(input);
  blaming(input.name(), [&] {
    if (!options.event.empty()) keep_only_event(profile, find_event(profile, options.event));
    if (options.format.needs_stacks) require_stacks(profile);
  });
  options.format.write(profile, output);
  output.commit();
  if (!options.format.holds_caveats) {
    for (const std::string& caveat : profile.caveats) print_note(caveat);
  }
  return 0;
}

const CommandRegistration kRegistration({.name = "convert",
                                         .summary = "Write a profile in another format",
                                         .statuses = kReaderStatuses,
                                         .run = run_convert});

}  // namespace
}  // namespace callscope
