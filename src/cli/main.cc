#include <algorithm>
#include <new>
#include <string>
#include <vector>

#include "cli/command.h"
#include "support/messages.h"
#include "support/output_file.h"
#include "support/text.h"

namespace callscope {

std::vector<Command>& registered_commands() {
  static std::vector<Command> commands;
  return commands;
}

CommandRegistration::CommandRegistration(const Command& command) noexcept {
  registered_commands().push_back(command);
}

namespace {

std::string overview() {
  std::string text =
      "Usage: callscope COMMAND [ARGUMENT...]\n\n"
      "A profiler for Linux: who called whom, how often, and at what cost.\n\nCommands:\n";
  for (const Command& command : registered_commands()) {
    if (!command.summary.empty())
      text += format_text("  {:<11} {}\n", command.name, command.summary);
  }
  return text +
         "\nTo start:\n"
         "  callscope count -- ./program its arguments\n"
         "  callscope report\n\n"
         "'callscope COMMAND --help' lists a command's options, and --version the version.\n";
}

const Command* find_command(std::string_view name) {
  const auto& commands = registered_commands();
  const auto found = std::find_if(commands.begin(), commands.end(),
                                  [&](const Command& command) { return command.name == name; });
  return found == commands.end() ? nullptr : &*found;
}

// Answers the shells' completions. A command with a link of its own has no declared options.
void list_choices(const std::string& name, const std::string& previous_word) {
  const Command* command = find_command(name);
  if (command == nullptr || command->has_own_link || previous_word.empty()) return;
  OptionParser parser(command->name, command->summary, {});
  parser.list_choices_after(previous_word);
  command->run(parser);
}

int run_without_command(const std::vector<std::string>& words) {
  if (words.empty()) throw UsageError("a command is missing");
  const std::string& word = words.front();
  if (word == "--version" || word == "-V") {
    print_output("callscope " CALLSCOPE_VERSION "\n");
  } else if (word == "--help" || word == "-h" || word == "help") {
    print_output(overview());
  } else if (word == "--choices" && words.size() == 3) {
    list_choices(words[1], words[2]);
  } else {
    throw UsageError("unknown {} '{}'", word.starts_with('-') ? "option" : "command", word);
  }
  return 0;
}

int run(std::string_view started_as, std::vector<std::string> words) {
  if (const Command* linked = find_command(base_name(started_as));
      linked != nullptr && linked->has_own_link) {
    words.emplace(words.begin(), linked->name);
  }
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const Command* command = words.empty() ? nullptr : find_command(words.front());
  const ExitStatuses statuses = command == nullptr ? kReaderStatuses : command->statuses;
  try {
    if (command == nullptr) return run_without_command(words);
    OptionParser parser(command->name, command->summary, {words.begin() + 1, words.end()});
    return command->run(parser);
  } catch (const HelpShown&) {
    return 0;
  } catch (const UsageError& error) {
    print_error(format_text("{}. See 'callscope {}--help'.", error.what(),
                            command == nullptr ? "" : words.front() + ' '));
    return statuses.wrong_usage;
  } catch (const OutputClosed& error) {
    if (statuses.output_closed != 0) print_error(error.what());
    return statuses.output_closed;
  } catch (const std::bad_alloc&) {
    print_error("out of memory. Free some, or raise the limit that 'ulimit -v' shows.");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return statuses.failure;
}

}  // namespace
}  // namespace callscope

int main(int argc, char** argv) {
  return callscope::run(argc > 0 ? argv[0] : "", {argv + std::min(argc, 1), argv + argc});
}
