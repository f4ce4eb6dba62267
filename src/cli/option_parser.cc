#include "cli/option_parser.h"

#include <algorithm>
#include <charconv>

#include "support/messages.h"

namespace callscope {
namespace {

constexpr std::size_t kHelpColumn = 26;
constexpr std::size_t kHelpWidth = 80;

// `term`, then `explanation` wrapped in a column of its own.
std::string help_entry(const std::string& term, std::string_view explanation) {
  std::string entry;
  std::string line = "  " + term + ' ';
  while (!explanation.empty()) {
    const std::string_view word = explanation.substr(0, explanation.find(' '));
    explanation.remove_prefix(std::min(word.size() + 1, explanation.size()));
    const bool term_is_long = entry.empty() && line.ends_with(' ') && line.size() > kHelpColumn;
    if (term_is_long || line.size() + word.size() >= kHelpWidth) {
      entry += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
      line.clear();
    }
    line.resize(std::max(line.size(), kHelpColumn) + 1, ' ');
    line += word;
  }
  return entry + line + '\n';
}

}  // namespace

OptionParser::OptionParser(std::string_view command, std::string_view summary,
                           std::vector<std::string> arguments)
    : command_(command), summary_(summary), arguments_(std::move(arguments)) {}

void OptionParser::flag(std::string names, bool& target, std::string help) {
  options_.push_back({Kind::kFlag, std::move(names), "", std::move(help),
                      [&target](const std::string&) { target = true; }});
}

void OptionParser::quiet_flag() {
  options_.push_back({Kind::kFlag, "-q,--quiet", "", "Leave only warnings and errors",
                      [](const std::string&) { set_quiet(true); }});
}

void OptionParser::custom(std::string names, std::string placeholder,
                          std::function<void(const std::string&)> take, std::string help) {
  options_.push_back(
      {Kind::kValue, std::move(names), std::move(placeholder), std::move(help), std::move(take)});
}

void OptionParser::text(std::string names, std::string placeholder, std::string& target,
                        std::string help) {
  const auto take = [&target](const std::string& value) { target = value; };
  custom(std::move(names), std::move(placeholder), take, std::move(help));
}

void OptionParser::number(std::string names, std::string placeholder, std::uint64_t& target,
                          std::string help) {
  const auto take = [&target](const std::string& value) {
    const char* end = value.data() + value.size();
    const auto parsed = std::from_chars(value.data(), end, target);
    if (parsed.ec != std::errc() || parsed.ptr != end) throw UsageError("a whole number");
  };
  custom(std::move(names), std::move(placeholder), take, std::move(help));
}

void OptionParser::choice(std::string names, std::string placeholder,
                          std::vector<std::string> choices, std::string& target, std::string help) {
  std::string list;
  for (const std::string& choice : choices) {
    if (!list.empty()) list += &choice == &choices.back() ? " or " : ", ";
    list += choice;
  }
  help += ": " + list;
  const auto take = [&target, list, choices](const std::string& value) {
    if (std::count(choices.begin(), choices.end(), value) == 0) throw UsageError("{}", list);
    target = value;
  };
  custom(std::move(names), std::move(placeholder), take, std::move(help));
  options_.back().choices = std::move(choices);
}

void OptionParser::positional(std::string placeholder, std::string& target, std::string help) {
  text(std::move(placeholder), "", target, std::move(help));
}

void OptionParser::positionals(std::string placeholder, std::vector<std::string>& target,
                               std::string help) {
  options_.push_back({Kind::kList, std::move(placeholder), "", std::move(help),
                      [&target](const std::string& value) { target.push_back(value); }});
}

void OptionParser::program(std::vector<std::string>& target) { program_ = &target; }

void OptionParser::footer(std::string text) { footer_ = std::move(text); }

bool OptionParser::Option::is_named(const std::string& name) const {
  return (',' + names + ',').find(',' + name + ',') != std::string::npos;
}

bool OptionParser::takes_value(const std::string& name) const {
  return std::any_of(options_.begin(), options_.end(), [&](const Option& option) {
    return option.kind == Kind::kValue && option.is_named(name);
  });
}

std::string OptionParser::choices_after(const std::string& word) const {
  const auto found = std::ranges::find_if(options_, [&](const Option& option) {
    return word == command_ ? !option.names.starts_with('-') : option.is_named(word);
  });
  std::string lines;
  if (found == options_.end()) return lines;
  for (const std::string& choice : found->choices) lines += choice + '\n';
  return lines;
}

// True for "--output", "-o" and "-qo", but not for "--output=FILE" or "-oFILE".
bool OptionParser::needs_next_word(const std::string& word) const {
  if (!word.starts_with('-')) return false;
  if (word.starts_with("--")) return takes_value(word);
  for (std::size_t letter = 1; letter < word.size(); ++letter) {
    if (takes_value({'-', word[letter]})) return letter + 1 == word.size();
  }
  return false;
}

// CLI11 never sees the program's words: it would take some as options and split "[a,b]".
void OptionParser::split_off_program() {
  auto word = arguments_.begin();
  const auto end = arguments_.end();
  while (word != end && word->starts_with('-') && *word != "--") {
    word += needs_next_word(*word) && word + 1 != end ? 2 : 1;
  }
  program_->assign(word != end && *word == "--" ? word + 1 : word, end);
  arguments_.erase(word, end);
}

std::string OptionParser::help() const {
  std::string usage = format_text("Usage: callscope {} [OPTION...]", command_);
  std::string entries;
  for (const Option& option : options_) {
    std::string term = option.names;
    if (option.kind == Kind::kList) term += "...";
    if (!term.starts_with('-')) usage += " [" + term + "]";
    if (const auto comma = term.find(','); comma != std::string::npos) {
      term.insert(comma + 1, 1, ' ');
    }
    if (!option.placeholder.empty()) term += ' ' + option.placeholder;
    entries += help_entry(term, option.help);
  }
  if (program_ != nullptr) usage += " -- COMMAND...";
  entries += help_entry("-h, --help", "Show this help");
  return format_text("{}\n\n{}.\n\n{}{}", usage, summary_, entries,
                     footer_.empty() ? "" : '\n' + footer_ + '\n');
}

}  // namespace callscope
