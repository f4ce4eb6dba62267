#include "symbols/addr2line.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"
#include "support/line_reader.h"
#include "support/text.h"
#include "symbols/demangle.h"
#include "symbols/profile_naming.h"

namespace callscope {
namespace {

std::optional<std::uint64_t> parse_number(std::string_view text, int base) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

// A name with a line break would put a coprocess out of step.
void append_text(std::string_view text, std::string& output) {
  unsigned char lowest = 0xff;
  for (const char character : text) lowest = std::min<unsigned char>(lowest, character);
  if (text.empty()) {
    output += "??";
  } else if (lowest < ' ') {
    output += printable(text);
  } else {
    output += text;
  }
}

}  // namespace

std::optional<std::uint64_t> Addr2line::parse(std::string_view request) const {
  if (const auto number = parse_number(request, 16)) return *number + options_.section_address;
  const std::size_t plus = request.rfind('+');
  const std::string_view name = trimmed(request.substr(0, plus));
  const std::optional<std::uint64_t> offset =
      plus == std::string_view::npos ? 0 : parse_number(trimmed(request.substr(plus + 1)), 10);
  if (!offset || name.empty() || name == ",") return std::nullopt;
  if (name == base_name(file_.path()) && plus != std::string_view::npos) return offset;
  for (const CodeFunction& function : file_.code_map().functions) {
    if (function.name == name) return function.entry + *offset;
  }
  return std::nullopt;
}

void Addr2line::find_frames(std::uint64_t address) {
  file_.find_source(address, frames_);
  if (!options_.functions && !frames_.empty()) return;
  const std::optional<CodeFunction> function = file_.function_at(address);
  if (!function) return;
  if (frames_.empty()) frames_.emplace_back();
  std::string_view& physical = frames_.back().function;
  if (function->kind == CodeKind::kNamed) {
    physical = function->name;
  } else if (physical.empty()) {
    physical = made_up_name_ = function_name(file_, *function);
  }
}

void Addr2line::answer(std::string_view request, std::string& output) {
  const std::optional<std::uint64_t> address = parse(trimmed(request));
  if (options_.addresses) {
    const std::uint64_t shown = address ? *address - options_.section_address : 0;
    output +=
        format_text("0x{:0{}x}{}", shown, 2 * file_.address_size(), options_.pretty ? ": " : "\n");
  }
  frames_.clear();
  if (address) find_frames(*address);
  if (frames_.empty()) {
    if (options_.functions) output += options_.pretty ? "?? " : "??\n";
    output += "??:0\n";
    return;
  }
  append_frame(frames_.front(), output);
  for (std::size_t outer = 1; options_.inlines && outer < frames_.size(); ++outer) {
    if (options_.pretty) output += " (inlined by) ";
    append_frame(frames_[outer], output);
  }
}

void Addr2line::append_frame(const SourceFrame& frame, std::string& output) {
  if (options_.functions) {
    append_text(shown_name(frame.function), output);
    output += options_.pretty ? " at " : "\n";
  }
  append_text(options_.base_names ? base_name(frame.file) : frame.file, output);
  output += ':';
  output += frame.line == 0 ? "?" : std::to_string(frame.line);
  if (frame.line != 0 && frame.discriminator != 0) {
    output.append(" (discriminator ").append(std::to_string(frame.discriminator)).push_back(')');
  }
  output += '\n';
}

std::string_view Addr2line::shown_name(std::string_view symbol) {
  if (!options_.demangle || symbol.data() == made_up_name_.data()) return symbol;
  const auto [place, is_new] = demangled_.try_emplace(symbol.data());
  if (is_new) place->second = demangle(symbol);
  return place->second;
}

}  // namespace callscope
