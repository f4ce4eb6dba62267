#include "cli/command.h"
#include "cli/debug_search_options.h"
#include "inspect/stack_printing.h"
#include "support/messages.h"

namespace callscope {
namespace {

struct StackOptions {
  std::uint64_t pid = 0;
  std::string core;
  std::string executable;
  StackRequest request;
  StackLayout layout;
  bool json = false;
};

void declare_stack_layout(OptionParser& parser, StackLayout& layout) {
  parser.flag("-i,--inlines", layout.inlines, "Show inlined functions as frames");
  parser.flag("-s,--source", layout.sources, "Show each frame's file and line");
  parser.flag("-m,--module", layout.modules, "Show each frame's binary");
  parser.flag("-g,--group", layout.grouped, "Show threads with the same stack once");
  parser.flag("-a,--activation", layout.activation, "Mark return addresses with '- 1'");
  parser.flag("-b,--build-id", layout.build_ids, "Show each frame's build id and offset");
  parser.flag("-d,--debugname", layout.debug_names, "Prefer the names in DWARF to symbols");
  parser.flag("-l,--list-modules", layout.module_list, "List the binaries first");
  parser.flag("-r,--raw", layout.raw_names, "Do not demangle names");
  parser.flag("-q,--quiet", layout.no_names, "Show addresses without names");
}

StackOptions parse_stack_options(OptionParser& parser) {
  StackOptions options;
  StackLayout& layout = options.layout;
  std::uint64_t frames = 0;
  bool exact = false;
  bool verbose = false;
  std::string debug_path;
  parser.number("-p,--pid", "PID", options.pid, "Show the stacks of this running process");
  parser.text("--core", "FILE", options.core, "Show the stacks in this core, which may be zstd");
  parser.text("-e,--executable", "EXE", options.executable, "The core's program, if it has moved");
  parser.number("-n", "FRAMES", frames, "Show at most this many frames of a thread (0 is all)");
  parser.flag("-1", options.request.only_one_thread, "Show only the thread PID, or a core's first");
  parser.flag("--exact-frames", exact, "Stop at the first frame that unwind tables do not prove");
  parser.flag("--json", options.json, "Print JSON");
  declare_stack_layout(parser, layout);
  parser.flag("-v,--verbose", verbose, "The same as -a -i -m -s");
  add_debug_search_options(parser, options.request.search);
  parser.text("--debuginfo-path", "DIR:DIR", debug_path, "The same as --debug-dir for each");
  parser.footer(
      "Exits with 0 for whole stacks, 1 if some are incomplete, 2 for none and 64 for\nwrong "
      "usage.\n\n"
      "Examples:\n"
      "  callscope stack -p 1234 --group\n"
      "  callscope stack --core core.1234 -i -s");
  parser.parse();
  if ((options.pid == 0) == options.core.empty())
    throw UsageError("give either -p PID or --core FILE");
  if (options.pid > std::numeric_limits<pid_t>::max())
    throw UsageError("{} is no process id", options.pid);
  if (options.core.empty() && !options.executable.empty()) throw UsageError("-e goes with --core");
  if (verbose) layout.activation = layout.inlines = layout.modules = layout.sources = true;
  if (frames != 0) layout.most_frames = options.request.unwinding.most_frames = frames;
  options.request.unwinding.may_guess = !exact;
  options.request.wants_thread_names = options.json;
  for (std::size_t start = 0; start < debug_path.size();) {
    const std::size_t end = std::min(debug_path.find(':', start), debug_path.size());
    if (end > start)
      options.request.search.debug_directories.push_back(debug_path.substr(start, end - start));
    start = end + 1;
  }
  return options;
}

int run_stack(OptionParser& parser) {
  const StackOptions options = parse_stack_options(parser);
  const ProcessStacks process =
      options.core.empty() ? stacks_of_process(static_cast<pid_t>(options.pid), options.request)
                           : stacks_of_core(options.core, options.executable, options.request);
  const NamedStacks named(process, options.layout);
  for (const std::string& warning : named.warnings()) print_warning(warning);
  OutputFile output("-");
  if (options.json) {
    print_stacks_as_json(process, named, output);
  } else {
    print_stacks(process, named, options.layout, output);
  }
  output.commit();
  return named.are_all_whole() ? 0 : 1;
}

const CommandRegistration kStackRegistration(
    {.name = "stack",
     .summary = "Show every thread's stack, of a running process or a core",
     .statuses = {.failure = 2, .wrong_usage = 64, .output_closed = 0},
     .run = run_stack});

}  // namespace
}  // namespace callscope
