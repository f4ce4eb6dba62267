#pragma once

#include "engine/kernel/system_calls.h"

namespace callscope::engine {

// The kernel cannot write to a guarded page of code, and might stop short without an error. This
// lifts the guards that a call may come up against.
void lift_guards_before(Thread& thread, const SystemCall& call);

}  // namespace callscope::engine
