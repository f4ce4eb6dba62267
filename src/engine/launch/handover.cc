#include "engine/launch/handover.h"

#include <fcntl.h>

#include <cstdlib>
#include <string_view>

namespace callscope::launch {
namespace {

constexpr std::string_view kPrefix = "CALLSCOPE_HANDOVER=";

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

EngineCommand::EngineCommand(const Handover& handover, std::vector<std::string> arguments,
                             std::vector<std::string> environment)
    : handover_(handover), arguments_(std::move(arguments)), environment_(std::move(environment)) {
  for (std::string& variable : environment_) toggle_disguise(variable.data());
  environment_.push_back(std::string(kPrefix) + std::to_string(handover.session_descriptor) + ',' +
                         std::to_string(handover.program_descriptor) + ',' +
                         std::to_string(handover.previous_log) + ',' + handover.name);
  argument_pointers_ = pointers_to(arguments_);
  environment_pointers_ = pointers_to(environment_);
}

void EngineCommand::keep_descriptors_open() const {
  fcntl(handover_.session_descriptor, F_SETFD, 0);
  fcntl(handover_.program_descriptor, F_SETFD, 0);
}

std::optional<Handover> parse_handover(const char* variable) {
  if (!std::string_view(variable).starts_with(kPrefix)) return std::nullopt;
  const char* next = variable + kPrefix.size();
  const auto number = [&next] {
    char* end = nullptr;
    const long value = std::strtol(next, &end, 10);
    next = *end == ',' ? end + 1 : end;
    return value;
  };
  return Handover{static_cast<int>(number()), static_cast<int>(number()),
                  static_cast<shared::SlotId>(number()), next};
}

// Swaps the first letter of LD_*, GLIBC_TUNABLES and MALLOC_* with a control character.
void toggle_disguise(char* variable) {
  constexpr char kLetterBit = 0x40;
  const char letter = static_cast<char>(variable[0] | kLetterBit);
  if (variable[0] != '\0' && (letter == 'L' || letter == 'G' || letter == 'M'))
    variable[0] ^= kLetterBit;
}

}  // namespace callscope::launch
