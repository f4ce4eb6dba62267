#include <unistd.h>

#include <algorithm>
#include <array>

#include "analysis/derived_events.h"
#include "analysis/estimated_stacks.h"
#include "analysis/totals.h"
#include "cli/command.h"
#include "cli/reader_options.h"
#include "formats/cachegrind_writer.h"
#include "formats/callgrind_writer.h"
#include "formats/dot_writer.h"
#include "formats/firefox_writer.h"
#include "formats/folded_writer.h"
#include "formats/gmon_writer.h"
#include "formats/load_profile.h"
#include "formats/pprof_writer.h"
#include "profile/profile_file.h"
#include "support/messages.h"

namespace callscope {
namespace {

struct ConvertOptions {
  std::string input = kDefaultProfileName;
  std::string output = "-";
  std::string to;
  std::string event;
  std::string object;
  double least_percent = 0.5;
  ProfileView view;
};

struct OutputFormat {
  std::string_view name;
  void (*write)(const Profile& profile, const ConvertOptions& options, OutputFile& output);
  Detail detail = Detail::kInstructions;
  bool is_text = true;
  bool needs_stacks = false;
  bool holds_caveats = false;
};

template <void (*kWrite)(const Profile&, OutputFile&)>
void without_options(const Profile& profile, const ConvertOptions&, OutputFile& output) {
  kWrite(profile, output);
}

void convert_to_dot(const Profile& profile, const ConvertOptions& options, OutputFile& output) {
  write_dot(profile, options.least_percent, output);
}

void convert_to_gmon(const Profile& profile, const ConvertOptions& options, OutputFile& output) {
  const std::string_view path = write_gmon(profile, options.object, output);
  print_note(
      format_text("it holds only the costs and calls within {}. Give gprof that file.", path));
}

constexpr std::array<OutputFormat, 8> kOutputFormats{{
    {.name = "callgrind", .write = without_options<write_callgrind>, .holds_caveats = true},
    {.name = "cachegrind",
     .write = without_options<write_cachegrind>,
     .detail = Detail::kLines,
     .holds_caveats = true},
    {.name = "folded",
     .write = without_options<write_folded>,
     .detail = Detail::kFunctions,
     .needs_stacks = true},
    {.name = "pprof",
     .write = without_options<write_pprof>,
     .is_text = false,
     .needs_stacks = true},
    {.name = "firefox",
     .write = without_options<write_firefox>,
     .detail = Detail::kFunctions,
     .needs_stacks = true},
    {.name = "dot", .write = convert_to_dot, .detail = Detail::kFunctions},
    {.name = "gmon", .write = convert_to_gmon, .is_text = false},
    {.name = "callscope",
     .write = without_options<write_profile>,
     .is_text = false,
     .holds_caveats = true},
}};

ConvertOptions parse_convert_options(OptionParser& parser) {
  ConvertOptions options;
  std::vector<std::string> names;
  for (const OutputFormat& format : kOutputFormats) names.emplace_back(format.name);
  const auto take_threshold = [&](const std::string& text) {
    options.least_percent = parse_percent(text);
  };
  parser.positional("FILE", options.input, "The profile (callscope.prof), or - for standard input");
  parser.choice("--to", "FORMAT", names, options.to, "The format to write");
  parser.text("-o,--output", "OUT", options.output, "The file to write, if not standard output");
  parser.text("--event", "E", options.event, "Keep only this event. Some formats hold only one");
  add_view_options(parser, options.view);
  parser.custom("--threshold", "PERCENT", take_threshold,
                "For dot: a function's least share (0.5)");
  parser.text("--object", "NAME", options.object, "For gmon: a library in place of the program");
  parser.quiet_flag();
  parser.footer(
      "Examples:\n"
      "  callscope convert --to callgrind -o callgrind.out && kcachegrind callgrind.out\n"
      "  callscope convert --to folded | flamegraph.pl > flames.svg\n"
      "  callscope convert --to dot --focus main | dot -Tsvg > graph.svg");
  parser.parse();
  if (options.to.empty()) throw UsageError("name a format with --to, such as '--to callgrind'");
  return options;
}

int run_convert(OptionParser& parser) {
  const ConvertOptions options = parse_convert_options(parser);
  const OutputFormat& format = *std::ranges::find(kOutputFormats, options.to, &OutputFormat::name);
  InputFile input(options.input);
  OutputFile output(options.output);
  if (!format.is_text && isatty(output.descriptor()) != 0) {
    throw UsageError("this format is not for a terminal. Name a file with -o");
  }
  Profile profile = load_profile(input, format.detail);
  blaming(input.name(), [&] {
    if (!options.event.empty()) keep_only_event(profile, resolve_event(profile, options.event));
    apply_view(options.view, profile);
    if (format.needs_stacks) estimate_missing_stacks(profile);
  });
  try {
    format.write(profile, options, output);
  } catch (const UnfitProfile& error) {
    throw Error("{}: {}", input.name(), error.what());
  }
  output.commit();
  if (!format.holds_caveats) {
    for (const std::string& caveat : profile.caveats) print_note(caveat);
  }
  return 0;
}

const CommandRegistration kConvertCommand({.name = "convert",
                                           .summary = "Write a profile in another format",
                                           .statuses = kReaderStatuses,
                                           .run = run_convert});

}  // namespace
}  // namespace callscope
