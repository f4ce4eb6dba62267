#pragma once

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Acts on a request that Valgrind's headers compiled into the program. It needs the engine's lock
// and a settled thread. What it does not know keeps its default result, as it does natively.
void answer_client_request(Thread& thread);

}  // namespace callscope::engine
