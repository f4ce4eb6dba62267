#include <algorithm>
#include <csignal>
#include <optional>

#include "compat/commands.h"
#include "count/control.h"
#include "support/output_file.h"
#include "support/text.h"

namespace callscope::compat {
namespace {

using count::ControlAction;

constexpr std::string_view kControlHelp =
    R"(Usage: callgrind_control [OPTION] [PID|PROGRAM...]

Controls your runs of `callscope valgrind --tool=callgrind`: those named, or else all.

  -s, --stat            Show the threads and the instructions so far
  -d, --dump[=LABEL]    Write the counts so far, and zero them
  -z, --zero            Zero the counts
  -i, --instr=on|off    Switch counting and simulation on or off
  -k, --kill            Write the last file and end the program
)";

struct ControlRequest {
  std::optional<ControlAction> action;
  bool kills = false;
  std::string label;
  std::vector<std::string> targets;
};

ControlAction switch_action(const std::string& state) {
  if (state == "on" || state == "yes" || state == "1") return ControlAction::kOn;
  if (state == "off" || state == "no" || state == "0") return ControlAction::kOff;
  throw Error("--instr takes on or off, not '{}'.", state);
}

ControlRequest parse_control_request(const std::vector<std::string>& arguments) {
  ControlRequest request;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    const std::string value = word->substr(std::min(name.size() + 1, word->size()));
    if (!word->starts_with('-')) {
      request.targets.push_back(*word);
    } else if (name == "-s" || name == "--stat") {
      request.action = ControlAction::kStatus;
    } else if (name == "-d" || name == "--dump") {
      request.action = ControlAction::kDump;
      request.label = value;
    } else if (name == "-z" || name == "--zero") {
      request.action = ControlAction::kZero;
    } else if (name == "-i" || name == "--instr") {
      request.action =
          switch_action(value.empty() && word + 1 != arguments.end() ? *++word : value);
    } else if (name == "-k" || name == "--kill") {
      request.kills = true;
    } else if (name == "-b" || name == "--back" || name == "-e") {
      throw Error(
          "callscope's callgrind_control does not support {}. Use --dump, and read the file.",
          name);
    } else if (name != "--vgdb-prefix") {
      throw Error("unknown option '{}'. See 'callgrind_control --help'.", *word);
    }
  }
  return request;
}

bool is_named(const count::ProcessStatus& run, const std::string& target) {
  const std::string program = run.command.substr(0, run.command.find(' '));
  return target == std::to_string(run.pid) || target == program || target == base_name(program);
}

std::vector<count::ProcessStatus> chosen_runs(const std::vector<std::string>& targets) {
  std::vector<count::ProcessStatus> runs = count::list_callgrind_processes();
  if (targets.empty()) return runs;
  for (const std::string& target : targets) {
    if (std::ranges::none_of(runs, [&](const auto& run) { return is_named(run, target); })) {
      throw Error("no run of callscope's callgrind has the process id or name '{}'.", target);
    }
  }
  std::erase_if(runs, [&](const auto& run) {
    return std::ranges::none_of(targets,
                                [&](const std::string& target) { return is_named(run, target); });
  });
  return runs;
}

}  // namespace

int run_callgrind_control(const std::vector<std::string>& arguments) {
  for (const std::string& word : arguments) {
    if (word != "-h" && word != "--help" && word != "--version") continue;
    print_output(word == "--version" ? format_text("callgrind_control-{}\n", kValgrindVersion)
                                     : std::string(kControlHelp));
    return 0;
  }
  const ControlRequest request = parse_control_request(arguments);
  const std::vector<count::ProcessStatus> runs = chosen_runs(request.targets);
  if (runs.empty()) print_output("No active callgrind runs detected.\n");
  for (const count::ProcessStatus& run : runs) {
    print_output(format_text("PID {}: {}\n", run.pid, run.command));
    if (request.kills) {
      kill(run.pid, SIGKILL);
    } else if (request.action == ControlAction::kStatus) {
      print_output(format_text(
          "  Number of running threads: {}\n  Instrumentation: {}\n  Instructions: {}\n",
          run.threads, run.is_paused ? "off" : "on", with_commas(run.instructions)));
    } else if (request.action) {
      count::send_control(run.pid, *request.action, request.label);
      print_output("  OK.\n");
    }
  }
  return 0;
}

}  // namespace callscope::compat
