// Works on demangled text, since profiles from other tools have nothing else.
#include <algorithm>
#include <cctype>

#include "symbols/demangle.h"

namespace callscope {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// The length of the "operator<<" or "operator new[]" at `position`, or 0 if there is none.
std::size_t operator_length(std::string_view text, std::size_t position) {
  constexpr std::string_view kKeyword = "operator";
  if (text.compare(position, kKeyword.size(), kKeyword) != 0) return 0;
  if (position > 0 && is_word_character(text[position - 1])) return 0;
  const std::string_view rest = text.substr(position + kKeyword.size());
  if (rest.empty() || is_word_character(rest[0])) return 0;
  if (rest.starts_with("()") || rest.starts_with("[]")) return kKeyword.size() + 2;
  const std::size_t end = rest[0] == ' ' || rest[0] == '"'
                              ? rest.find_first_of("(<")
                              : rest.find_first_not_of("+-*/%^&|~!=<>,");
  const std::string_view symbol = rest.substr(0, end);
  // As in "operator>><char>". Only "<" and "<<" get a blank before their arguments.
  const bool opens_arguments = symbol.ends_with('<') && symbol != "<" && symbol != "<<";
  return kKeyword.size() + symbol.size() - (opens_arguments ? 1 : 0);
}

// Just past the bracket that closes the one at `open`, or kNowhere.
std::size_t skip_brackets(std::string_view text, std::size_t open) {
  // Expressions hold "<" and ">" that pair with nothing, but only ever within parentheses.
  int round_depth = 0;
  int angle_depth = 0;
  for (std::size_t position = open; position < text.size(); ++position) {
    if (const std::size_t length = operator_length(text, position); length > 0) {
      position += length - 1;
      continue;
    }
    const char character = text[position];
    if (character == '(' || character == '[' || character == '{') ++round_depth;
    if (character == ')' || character == ']' || character == '}') --round_depth;
    if (round_depth == 0 && character == '<') ++angle_depth;
    if (round_depth == 0 && character == '>' && text[position - 1] != '-') --angle_depth;
    if (round_depth == 0 && angle_depth == 0) return position + 1;
  }
  return kNowhere;
}

// Rust's "<alloc::vec::Vec<T> as core::ops::Drop>" becomes "<Vec<> as Drop>".
std::string shorten_rust_qualifier(std::string_view text) {
  std::string result = "<";
  for (std::size_t position = 1; position < text.size(); ++position) {
    if (text.substr(position).starts_with("::")) {
      while (is_word_character(result.back())) result.pop_back();
      ++position;
    } else if (text[position] == '<' && is_word_character(result.back())) {
      result += "<>";
      position = std::min(skip_brackets(text, position), text.size()) - 1;
    } else {
      result += text[position];
    }
  }
  return result;
}

class Shortener {
 public:
  explicit Shortener(std::string_view name) : name_(name) {}

  // Empty if the brackets do not pair up.
  std::string run() && {
    while (position_ < name_.size()) {
      if (const std::size_t length = operator_length(name_, position_); length > 0) {
        result_ += name_.substr(position_, length);
        position_ += length;
        if (name_.substr(position_).starts_with(" <")) result_ += name_[position_++];
      } else if (std::string_view("(<[{").find(name_[position_]) != kNowhere) {
        const std::size_t end = skip_brackets(name_, position_);
        if (end == kNowhere) return {};
        const std::string_view group = name_.substr(position_, end - position_);
        position_ = end;
        add_group(group);
      } else {
        add_character(name_[position_++]);
      }
    }
    return std::move(result_);
  }

 private:
  void add_character(char character) {
    // A blank outside all brackets ends a return type, which only templates have.
    const bool ends_return_type = character == ' ' && name_.find('<', position_) != kNowhere &&
                                  !result_.ends_with("thunk") && !result_.ends_with("thunk to") &&
                                  !name_.substr(position_).starts_with("thunk ") &&
                                  !name_.substr(position_).starts_with("(*");
    if (ends_return_type) {
      result_.clear();
    } else {
      result_ += character;
    }
  }

  void add_group(std::string_view group) {
    const bool starts_component =
        result_.empty() || result_.ends_with("::") || result_.ends_with(' ');
    if (group.starts_with("[abi:")) return;
    if (group.starts_with("{lambda(")) {
      result_.append("{lambda").append(group.substr(group.rfind(')') + 1));
    } else if (group[0] == '<') {
      const bool is_rust = result_.empty() || group.starts_with("<impl ");
      result_ += is_rust ? shorten_rust_qualifier(group) : "<>";
    } else if (group == "(anonymous namespace)") {
      result_ += "(anonymous)";
    } else if (group[0] == '(' && !starts_component && !result_.ends_with('.')) {
      skip_qualifiers();
    } else {
      result_ += group;
    }
  }

  void skip_qualifiers() {
    for (const std::string_view qualifier : {" const", " volatile", " &&", " &"}) {
      if (name_.substr(position_).starts_with(qualifier)) position_ += qualifier.size();
    }
  }

  std::string_view name_;
  std::size_t position_ = 0;
  std::string result_;
};

}  // namespace

std::string short_name(std::string_view full_name) {
  const std::string_view name = full_name.substr(0, full_name.find(" [clone "));
  const bool is_demangled = name.find("::") != kNowhere || name.find(')') != kNowhere;
  std::string shortened = is_demangled ? Shortener(name).run() : std::string();
  return shortened.empty() ? std::string(full_name) : shortened;
}

}  // namespace callscope
