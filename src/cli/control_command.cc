#include <algorithm>
#include <array>
#include <charconv>

#include "cli/command.h"
#include "count/control.h"
#include "support/messages.h"
#include "support/output_file.h"
#include "support/text.h"

namespace callscope {
namespace {

// In the order of ControlAction.
constexpr std::array<std::string_view, 5> kControlActions{"dump", "zero", "on", "off", "status"};

int run_control(OptionParser& parser) {
  std::string action_name;
  std::string pid_text;
  std::string label;
  parser.quiet_flag();
  parser.text("--label", "TEXT", label, "Keep this with a dump");
  parser.choice("ACTION", "", {kControlActions.begin(), kControlActions.end()}, action_name,
                "What to do");
  parser.positional("PID", pid_text, "Of `callscope count`, or of any process that it runs");
  parser.footer(
      "dump writes the counts so far to the next numbered file and zeroes them, zero\n"
      "drops them, on and off switch counting, and status shows each process.\n\n"
      "Example:\n  callscope count --instr-atstart=no -- ./server &\n  callscope control on $!\n  "
      "callscope control dump $!");
  parser.parse();

  if (action_name.empty()) throw UsageError("name an action and a process, as in 'dump 1234'");
  const auto* found = std::ranges::find(kControlActions, action_name);
  int pid = 0;
  const char* end = pid_text.data() + pid_text.size();
  if (std::from_chars(pid_text.data(), end, pid).ptr != end || pid <= 0) {
    throw UsageError("a process id must follow the action, not '{}'", pid_text);
  }
  const auto action = static_cast<count::ControlAction>(found - kControlActions.begin());
  const std::string answer = count::send_control(pid, action, label);
  if (action == count::ControlAction::kDump) print_note("wrote " + answer);
  if (action != count::ControlAction::kStatus) return 0;
  for (const count::ProcessStatus& status : count::decode_statuses(answer)) {
    print_output(format_text("PID {}: {}\n  counting is {}; {}; {} since the last dump or zero\n",
                             status.pid, status.command, status.is_paused ? "off" : "on",
                             counted(status.threads, "thread", "threads"),
                             counted(status.instructions, "instruction", "instructions")));
  }
  return 0;
}

const CommandRegistration kControlCommand(
    {.name = "control",
     .summary = "Dump, zero or switch the counts of a running program",
     .statuses = kReaderStatuses,
     .run = run_control});

}  // namespace
}  // namespace callscope
