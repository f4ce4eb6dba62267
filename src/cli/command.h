// A command is one file, NAME_command.cc, and one line in CMakeLists.txt. The file ends with:
//
//   const CommandRegistration kReportCommand(
//       {.name = "report", .summary = "...", .statuses = kReaderStatuses, .run = run_report});
#pragma once

#include <string_view>
#include <vector>

#include "cli/option_parser.h"

namespace callscope {

struct ExitStatuses {
  int failure;        // After any exception.
  int wrong_usage;    // After a UsageError.
  int output_closed;  // When standard output's reader has gone. No message goes with a 0.
};

inline constexpr ExitStatuses kReaderStatuses{.failure = 1, .wrong_usage = 2, .output_closed = 0};
// As with `env`, the lower statuses belong to the program.
inline constexpr ExitStatuses kRecorderStatuses{
    .failure = 125, .wrong_usage = 125, .output_closed = 125};

struct Command {
  std::string_view name;
  std::string_view summary;  // One line for `callscope --help`, or none to stay out of it.
  ExitStatuses statuses;
  // Declares its options, calls parser.parse(), works and returns the exit status.
  int (*run)(OptionParser& parser);
  bool has_own_link = false;  // It also runs when callscope is started under its name.
};

class CommandRegistration {
 public:
  explicit CommandRegistration(const Command& command) noexcept;
};

std::vector<Command>& registered_commands();

}  // namespace callscope
