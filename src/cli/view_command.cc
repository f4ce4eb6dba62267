#include <filesystem>

#include "cli/command.h"
#include "cli/reader_options.h"
#include "formats/load_profile.h"
#include "profile/profile_file.h"
#include "support/messages.h"
#include "support/text.h"
#include "view/browser.h"
#include "view/page.h"

namespace callscope {
namespace {

constexpr const char* kDefaultPageName = "callscope.html";

struct ViewOptions {
  std::string path = kDefaultProfileName;
  std::string base;
  std::string output;
  ProfileView view;
  PageRequest request;
};

ViewOptions parse_view_options(OptionParser& parser) {
  ViewOptions options;
  CodeRequest& code = options.request.code;
  bool no_source = false;
  bool all_code = false;
  bool intel = false;
  parser.positional("FILE", options.path, "The profile (callscope.prof), or - for standard input");
  parser.text("-o,--output", "PAGE", options.output, "Write the page there, and open no browser");
  parser.text("--base", "OLD", options.base, "Compare with an earlier profile");
  parser.text("--event", "E", options.request.event, "The event to start with");
  add_view_options(parser, options.view);
  add_source_map_option(parser, code.moves);
  parser.number("-C,--context", "N", code.context, "Embed N lines around each that ran (3)");
  parser.flag("--no-source", no_source, "Embed no source text and no instructions");
  parser.flag("--all-code", all_code, "Embed the code of all functions, however many ran");
  parser.flag("--intel", intel, "Show instructions in Intel's syntax");
  parser.quiet_flag();
  parser.footer(
      "The page is one file that works offline. Without -o it is callscope.html.\n\n"
      "Examples:\n"
      "  callscope view\n"
      "  callscope view --base callscope.prof.old\n"
      "  callscope view callgrind.out.1234 --source-map . -o profile.html");
  parser.parse();
  if (options.path == "-" && options.base == "-") {
    throw UsageError("only one profile can come from standard input");
  }
  code.has_text = !no_source;
  if (all_code) code.most_places = UINT64_MAX;
  if (intel) code.syntax = Disassembler::Syntax::kIntel;
  return options;
}

void list_files(const std::string& heading, const std::set<std::string>& paths) {
  if (paths.empty()) return;
  std::string text = heading;
  for (const std::string& path : paths) text += "\n  " + printable(path);
  print_note(text);
}

void report_files(const EmbeddedFiles& files) {
  list_files("the page holds source lines from:", files.sources);
  list_files("the page holds instructions from:", files.binaries);
  list_files("left out, as only the profile names them (allow them with --source-map DIRECTORY):",
             files.withheld);
  if (files.sources.empty()) print_note("the page holds no source text.");
}

int run_view(OptionParser& parser) {
  ViewOptions options = parse_view_options(parser);
  const std::string page = options.output.empty() ? kDefaultPageName : options.output;
  InputFile input(options.path);
  for (const std::string& path : {options.path, options.base}) {
    std::error_code ignored;
    if (std::filesystem::equivalent(path, page, ignored)) {
      throw UsageError("the page would replace the profile '{}'", path);
    }
  }
  OutputFile output(page);
  options.request.code.recorded_by = input.modified();
  NamedProfile profile = load_viewed(input, Detail::kInstructions, options.view);
  std::optional<NamedProfile> base;
  if (!options.base.empty()) {
    InputFile base_input(options.base);
    base = load_viewed(base_input, Detail::kFunctions, options.view);
  }
  const EmbeddedFiles files = write_page(profile, base, options.request, output);
  output.commit();
  report_files(files);
  if (!options.output.empty()) return 0;
  const std::string path = std::filesystem::absolute(page);
  if (has_display() && !open_in_browser(path)) {
    print_warning("found no browser. Set BROWSER, or open the page yourself.");
  }
  print_output(path + '\n');
  return 0;
}

const CommandRegistration kViewCommand({.name = "view",
                                        .summary = "Explore a profile in the browser",
                                        .statuses = kReaderStatuses,
                                        .run = run_view});

}  // namespace
}  // namespace callscope
