// The only file that includes CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/option_parser.h"
#include "support/output_file.h"

namespace callscope {

void OptionParser::parse() {
  if (!completed_word_.empty()) {
    print_output(choices_after(completed_word_));
    throw HelpShown();
  }
  if (program_ != nullptr) split_off_program();
  CLI::App app;
  app.allow_extras();
  std::vector<const CLI::Option*> parsed;
  for (const Option& option : options_) {
    CLI::Option* added = option.kind == Kind::kFlag ? app.add_flag(option.names)
                                                    : app.add_option(option.names)->expected(1);
    if (option.kind == Kind::kFlag) added->disable_flag_override();
    if (option.kind == Kind::kList) added->expected(0, -1)->allow_extra_args();
    added->take_all()->type_name(option.placeholder);
    parsed.push_back(added);
  }
  try {
    app.parse(std::vector<std::string>(arguments_.rbegin(), arguments_.rend()));
  } catch (const CLI::CallForHelp&) {
    print_output(help());
    throw HelpShown();
  } catch (const CLI::ParseError& error) {
    const std::string last = arguments_.empty() ? "" : arguments_.back();
    if (needs_next_word(last)) throw UsageError("{} needs a value", last);
    throw UsageError("{}", error.what());
  }
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    throw UsageError("{} '{}'", word.starts_with('-') ? "unknown option" : "unexpected argument",
                     word);
  }
  for (std::size_t index = 0; index < options_.size(); ++index) {
    for (const std::string& value : parsed[index]->results()) {
      try {
        options_[index].take(value);
      } catch (const UsageError& expected) {
        throw UsageError("{} takes {}, not '{}'", parsed[index]->get_name(), expected.what(),
                         value);
      }
    }
  }
}

}  // namespace callscope
