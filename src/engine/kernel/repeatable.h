// Takes the randomness from a program, so that it does the same on every run.
#pragma once

#include "engine/kernel/system_calls.h"

namespace callscope::engine {

// Overwrites the program's bytes with the next of a sequence that is the same on every run.
void fill_repeatably(Thread& thread, Address start, std::size_t bytes);

// Makes a `getrandom`, a `read` or a `pread64`, and replaces any random bytes that it gave.
long read_repeatably(Thread& thread, const SystemCall& call);

}  // namespace callscope::engine
