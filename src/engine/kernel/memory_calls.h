// System calls that change the address space, and so perhaps the code in it.
#pragma once

#include "engine/kernel/system_calls.h"

namespace callscope::engine {

// The kernel's own break belongs to the engine's allocator, so the program's is emulated.
void set_initial_break(Address address);

// For a program that runs code on its main stack, of which `inside` is any address.
void note_executable_stack(Address inside);

long change_memory(Thread& thread, SystemCall& call);

}  // namespace callscope::engine
