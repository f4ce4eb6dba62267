// Starts the user's command under the engine.
#pragma once

#include <string>
#include <vector>

#include "engine/launch/executable.h"
#include "support/command_process.h"
#include "support/error.h"

namespace callscope::count {

// The command cannot be run, with the exit status that `env` would give.
class LaunchError : public Error {
 public:
  LaunchError(int status_in, const Error& cause) : Error(cause), status(status_in) {}
  int status;
};

struct Program {
  std::string path;
  launch::Executable executable;
};

// Where PATH says that a command may be, in order.
std::vector<std::string> candidates_for(const std::string& name);

// Searches PATH as execvp does. Throws LaunchError.
Program find_program(const std::vector<std::string>& command);

// The engine lies beside this executable. Throws Error.
std::string find_engine();

// For every program that this process starts from now on. Throws Error.
void fix_address_layout();

[[noreturn]] void become_engine(Program program, const std::string& engine, int session_descriptor);

}  // namespace callscope::count
