// Chooses the instructions that are translated together, and cuts them into blocks.
#pragma once

#include <vector>

#include "engine/translate/code_regions.h"
#include "engine/translate/instruction.h"

namespace callscope::engine {

struct PlannedInstruction : Instruction {
  bool starts_block = false;
  RegisterSet unpark_before = 0;  // At a loop's head: all that the loop uses.
};

// Follows fall-throughs and forward jumps from `start`, within its function, until they end or
// meet translated code. A private copy of a stub joins no other code. The result is valid until
// the next call, and its last instruction may be one that cannot run.
const std::vector<PlannedInstruction>& plan_run(Address start, const Place& place, bool is_private);

}  // namespace callscope::engine
