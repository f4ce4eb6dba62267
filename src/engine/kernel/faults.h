// Turns a fault in translated code into the fault that the program would have had.
// These need the engine's lock.
#pragma once

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Rebuilds the program's state from where translated code faulted. The instruction that faulted
// is not counted. Returns false if the thread should instead go on where it was.
bool settle_after_fault(Thread& thread);

// Raises the signal for running what is at `pc`. False if that has become valid code meanwhile.
bool raise_for_bad_code(Thread& thread);

// Queues a fault that the engine found itself.
void raise_fault(Thread& thread, int number, int code, Address address);

}  // namespace callscope::engine
