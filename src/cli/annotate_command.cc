#include <sys/stat.h>

#include "cli/command.h"
#include "cli/reader_options.h"
#include "formats/load_profile.h"
#include "profile/profile_file.h"
#include "report/annotation_output.h"

namespace callscope {
namespace {

struct AnnotateOptions {
  std::string path = kDefaultProfileName;
  AnnotationRequest request;
  TableOptions table;
};

// A function may well share its name with a program or a folder in the current directory.
bool names_a_profile(const std::string& word) {
  struct stat status {};
  if (stat(word.c_str(), &status) != 0) return word == "-" || word.find('/') != std::string::npos;
  if (S_ISDIR(status.st_mode)) return false;
  return !S_ISREG(status.st_mode) || InputFile(word).first_bytes(4) != "\177ELF";
}

AnnotateOptions parse_annotate_options(OptionParser& parser) {
  AnnotateOptions options;
  AnnotationRequest& request = options.request;
  std::string first;
  std::string second;
  bool assembly = false;
  bool intel = false;
  std::optional<double> threshold;
  const auto take_extra = [&](const std::string& name) { request.extra_events.push_back(name); };
  const auto take_threshold = [&](const std::string& text) { threshold = parse_percent(text); };
  parser.positional("FILE", first, "The profile (callscope.prof), or - for standard input");
  parser.positional("FUNCTION", second, "A name or a glob, if not the three costliest functions");
  parser.flag("--asm", assembly, "Show instructions in place of source lines");
  parser.flag("--intel", intel, "The same, in Intel's syntax");
  add_source_map_option(parser, request.moves);
  parser.number("-C,--context", "N", request.context, "Show N rows around each that ran (3)");
  parser.custom("--threshold", "PERCENT", take_threshold,
                "Show the rows with this share of their function (0, or 2 without FUNCTION)");
  parser.text("--event", "E", request.event, "The event to show, if not the profile's first");
  parser.custom("--show", "E", take_extra, "Add a column for another event (may be repeated)");
  options.table.add_to(parser, "-n,--limit", "functions");
  parser.quiet_flag();
  parser.footer(
      "Examples:\n"
      "  callscope annotate Parser::parse\n"
      "  callscope annotate other.prof 'hash*' --asm\n"
      "  callscope annotate --source-map /build/app=$HOME/app");
  parser.parse();
  if (second.empty() && !first.empty() && !names_a_profile(first)) std::swap(first, second);
  if (!first.empty()) options.path = first;
  if (!second.empty()) request.function = second;
  if (assembly) request.assembly = Disassembler::Syntax::kAtt;
  if (intel) request.assembly = Disassembler::Syntax::kIntel;
  const bool wants_everything = request.function || options.table.all || options.table.json;
  request.least_percent = threshold.value_or(wants_everything ? 0 : 2);
  request.most_functions = options.table.most_rows(3);
  return options;
}

int run_annotate(OptionParser& parser) {
  AnnotateOptions options = parse_annotate_options(parser);
  InputFile input(options.path);
  options.request.recorded_by = input.modified();
  Profile profile = load_profile(input);
  const Annotation annotation =
      blaming(input.name(), [&] { return annotate(profile, options.request); });
  OutputFile output("-");
  if (options.table.json) {
    write_json_annotation(profile, annotation, output);
  } else {
    write_text_annotation(profile, annotation, {options.table.medium(), output});
  }
  output.commit();
  return 0;
}

const CommandRegistration kAnnotateCommand(
    {.name = "annotate",
     .summary = "Show a function's source or code with its costs",
     .statuses = kReaderStatuses,
     .run = run_annotate});

}  // namespace
}  // namespace callscope
