// How an engine is started. It is executed with the program's own arguments and environment, so
// that the kernel shows those in /proc, plus one last variable that it removes again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/shared_layout.h"

namespace callscope::launch {

struct Handover {
  int session_descriptor = -1;
  int program_descriptor = -1;
  shared::SlotId previous_log = shared::kNone;  // Of the address space that the exec ends.
  const char* name = nullptr;                   // The path that was given to exec.
};

// The arguments of the execve that starts the engine.
class EngineCommand {
 public:
  EngineCommand(const Handover& handover, std::vector<std::string> arguments,
                std::vector<std::string> environment);

  // Lets the handover's descriptors survive the exec.
  void keep_descriptors_open() const;
  [[nodiscard]] char* const* arguments() const { return argument_pointers_.data(); }
  [[nodiscard]] char* const* environment() const { return environment_pointers_.data(); }

 private:
  Handover handover_;
  std::vector<std::string> arguments_;
  std::vector<std::string> environment_;
  std::vector<char*> argument_pointers_;
  std::vector<char*> environment_pointers_;
};

// Reads the last variable, whose text `name` then points into.
std::optional<Handover> parse_handover(const char* variable);

// Hides a variable such as LD_PRELOAD from the engine's own loader, or reveals it again.
void toggle_disguise(char* variable);

}  // namespace callscope::launch
