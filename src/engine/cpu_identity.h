// What `cpuid` tells the program.
#pragma once

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Fails if the processor lacks what the engine or the session's CPU level needs.
void check_processor();
void answer_cpuid(Thread& thread);

}  // namespace callscope::engine
