// Declares and parses one command's options. CLI11 does the work behind this small interface,
// because it takes very long to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace callscope {

class UsageError : public Error {
 public:
  using Error::Error;
};

// Thrown by parse() once it has printed the help: the command has nothing more to do.
class HelpShown : public std::exception {};

// `names` is like "-o,--output", and `placeholder` like "FILE". An option that is not given leaves
// its target alone, and of one that is given twice the last holds. Targets must outlive parse().
class OptionParser {
 public:
  OptionParser(std::string_view command, std::string_view summary,
               std::vector<std::string> arguments);

  void flag(std::string names, bool& target, std::string help);
  // -q, which silences notes.
  void quiet_flag();
  void text(std::string names, std::string placeholder, std::string& target, std::string help);
  void number(std::string names, std::string placeholder, std::uint64_t& target, std::string help);
  void choice(std::string names, std::string placeholder, std::vector<std::string> choices,
              std::string& target, std::string help);
  // `take` receives the value, and throws UsageError with what it expected instead.
  void custom(std::string names, std::string placeholder,
              std::function<void(const std::string&)> take, std::string help);

  // One optional argument, or any number of them.
  void positional(std::string placeholder, std::string& target, std::string help);
  void positionals(std::string placeholder, std::vector<std::string>& target, std::string help);
  // The program that a recorder runs: all that follows `--` or starts at the first word that is
  // no option. It may be empty.
  void program(std::vector<std::string>& target);

  // Ends the help, usually with examples.
  void footer(std::string text);

  // For a command that has another program's syntax, and parses that itself.
  [[nodiscard]] const std::vector<std::string>& unparsed_arguments() const { return arguments_; }

  // For completion: parse() will only print the values that may follow `word`, one on each line.
  // `word` is an option, or the command's name for its first argument.
  void list_choices_after(std::string word) { completed_word_ = std::move(word); }

  // Throws UsageError or HelpShown.
  void parse();

 private:
  enum class Kind { kFlag, kValue, kList };
  struct Option {
    Kind kind;
    std::string names;
    std::string placeholder;
    std::string help;
    std::function<void(const std::string&)> take;
    std::vector<std::string> choices = {};

    [[nodiscard]] bool is_named(const std::string& name) const;
  };

  [[nodiscard]] bool takes_value(const std::string& name) const;
  [[nodiscard]] bool needs_next_word(const std::string& word) const;
  void split_off_program();
  [[nodiscard]] std::string help() const;
  [[nodiscard]] std::string choices_after(const std::string& word) const;

  std::string command_;
  std::string summary_;
  std::string footer_;
  std::string completed_word_;
  std::vector<std::string> arguments_;
  std::vector<Option> options_;
  std::vector<std::string>* program_ = nullptr;
};

}  // namespace callscope
