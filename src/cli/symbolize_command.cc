#include <unistd.h>

#include <array>
#include <cerrno>

#include "cli/command.h"
#include "cli/debug_search_options.h"
#include "profile/profile_file.h"
#include "sample/perf_data.h"
#include "support/messages.h"
#include "support/text.h"
#include "symbols/addr2line.h"
#include "symbols/stored_profile.h"

namespace callscope {
namespace {

struct SymbolizeOptions {
  std::string executable;
  std::string section;
  std::string profile;
  std::string output;
  std::vector<std::string> requests;
  Addr2lineOptions layout;
  DebugSearch search;
  bool explain = false;
};

SymbolizeOptions parse_symbolize_options(OptionParser& parser) {
  SymbolizeOptions options;
  Addr2lineOptions& layout = options.layout;
  parser.text("-e,--exe", "FILE", options.executable, "The program or library (default: a.out)");
  parser.flag("-f,--functions", layout.functions, "Show function names");
  parser.flag("-i,--inlines", layout.inlines, "Show the functions that the code was inlined into");
  parser.flag("-C,--demangle", layout.demangle, "Demangle C++, Rust and D names");
  parser.flag("-a,--addresses", layout.addresses, "Show each address before its answer");
  parser.flag("-p,--pretty-print", layout.pretty, "Show each frame on one line");
  parser.flag("-s,--basenames", layout.base_names, "Show file names without their directories");
  parser.text("-j,--section", "NAME", options.section, "Take addresses as offsets in this section");
  parser.flag("--explain", options.explain, "List where debug data was sought, and what was found");
  parser.text("--profile", "FILE", options.profile, "Name the code in a recorded profile again");
  parser.text("-o,--output", "FILE", options.output, "Write that profile here and not in place");
  add_debug_search_options(parser, options.search);
  parser.quiet_flag();
  parser.positionals("ADDRESS", options.requests,
                     "Hexadecimal, or SYMBOL+OFFSET (default: the lines of standard input)");
  parser.footer(
      "Examples:\n"
      "  callscope symbolize -e ./program -fipC 0x1149\n"
      "  callscope symbolize -e ./program --explain\n"
      "  callscope symbolize --profile callscope.prof");
  parser.parse();

  if (options.profile.empty() && !options.output.empty()) throw UsageError("-o needs --profile");
  if (!options.profile.empty() &&
      (options.explain || !options.executable.empty() || !options.requests.empty())) {
    throw UsageError("--profile takes no -e, --explain or addresses");
  }
  if (options.executable.empty()) options.executable = "a.out";
  return options;
}

void warn_of_problems(ObjectFile& file) {
  for (const std::string& problem : file.take_problems()) print_warning(problem + '.');
}

std::string_view outcome_word(SearchStep::Outcome outcome) {
  if (outcome == SearchStep::Outcome::kAbsent) return "absent";
  return outcome == SearchStep::Outcome::kTaken ? "taken" : "refused";
}

void explain(ObjectFile& file) {
  std::string text = format_text("{}: build id {}\n", printable(file.path()),
                                 file.build_id().empty() ? "missing" : file.build_id());
  for (const SearchStep& step : file.explain_search()) {
    text += format_text("  {:<8} {:<16} {}: {}\n", outcome_word(step.outcome), step.method,
                        printable(step.place), printable(step.reason));
  }
  std::size_t named = 0;
  std::size_t nameless = 0;
  for (const CodeFunction& function : file.code_map().functions) {
    named += function.kind == CodeKind::kNamed ? 1 : 0;
    nameless += function.kind == CodeKind::kNameless ? 1 : 0;
  }
  print_output(text + format_text("Functions: {} with a symbol, {} known only from unwind tables\n",
                                  with_commas(named), with_commas(nameless)));
  warn_of_problems(file);
}

// Answers all that has arrived before it waits for more, so it serves batches and coprocesses
// alike.
void answer_standard_input(ObjectFile& file, Addr2line& addr2line) {
  std::array<char, 8192> chunk{};
  std::string pending;
  std::string answers;
  for (bool at_end = false; !at_end;) {
    const ssize_t size = read(STDIN_FILENO, chunk.data(), chunk.size());
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) throw Error("cannot read standard input: {}.", describe_errno(errno));
    at_end = size == 0;
    pending.append(chunk.data(), size);
    if (at_end && !pending.empty()) pending += '\n';

    std::size_t start = 0;
    for (std::size_t end = 0; (end = pending.find('\n', start)) != std::string::npos;
         start = end + 1) {
      addr2line.answer(std::string_view(pending).substr(start, end - start), answers);
    }
    pending.erase(0, start);
    warn_of_problems(file);
    print_output(answers);
    answers.clear();
  }
}

void answer_requests(ObjectFile& file, SymbolizeOptions options) {
  if (!options.section.empty()) {
    const std::optional<std::uint64_t> address = file.section_address(options.section);
    if (!address) throw Error("{}: it has no section {}.", file.path(), options.section);
    options.layout.section_address = *address;
  }
  Addr2line addr2line(file, options.layout);
  if (options.requests.empty()) return answer_standard_input(file, addr2line);
  std::string answers;
  for (const std::string& request : options.requests) addr2line.answer(request, answers);
  warn_of_problems(file);
  print_output(answers);
}

void name_profile_again(const SymbolizeOptions& options) {
  InputFile input(options.profile);
  const bool is_perf_data = sample::looks_like_perf_data(input.first_bytes(8));
  if (is_perf_data && options.output.empty())
    throw UsageError("a perf.data file is never overwritten. Name a new profile with -o");
  Profile profile =
      is_perf_data ? sample::read_perf_data(input, options.search) : read_profile(input);
  OutputFile output(options.output.empty() ? options.profile : options.output);
  const Renaming renaming = name_again(profile, options.search);
  for (const std::string& warning : renaming.warnings) print_warning(warning);
  write_profile(profile, output);
  output.commit();
  print_note(
      format_text("named {} and found the source of {} in {}",
                  counted(renaming.newly_named_functions, "more function", "more functions"),
                  counted(renaming.newly_placed_locations, "more instruction", "more instructions"),
                  output.path()));
}

int run_symbolize(OptionParser& parser) {
  const SymbolizeOptions options = parse_symbolize_options(parser);
  if (!options.profile.empty()) {
    name_profile_again(options);
    return 0;
  }
  const std::unique_ptr<ObjectFile> file = ObjectFile::open(options.executable, options.search);
  if (options.explain) explain(*file);
  if (!options.explain || !options.requests.empty()) answer_requests(*file, options);
  return 0;
}

const CommandRegistration kSymbolizeCommand(
    {.name = "symbolize",
     .summary = "Turn addresses into functions, files and lines",
     .statuses = kReaderStatuses,
     .run = run_symbolize});

}  // namespace
}  // namespace callscope
