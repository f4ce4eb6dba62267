// Where assembly finds a thread's state. `gs` points at the thread's shared counters, and its
// MachineState lies in the page before them. thread.h checks these against the structures.
#pragma once

#define CALLSCOPE_STATE (-4096)
#define CALLSCOPE_REGISTERS (CALLSCOPE_STATE + 0)
#define CALLSCOPE_VECTORS (CALLSCOPE_STATE + 128)
#define CALLSCOPE_FLAGS (CALLSCOPE_STATE + 384)
#define CALLSCOPE_RESUME (CALLSCOPE_STATE + 392)
#define CALLSCOPE_ENGINE_STACK (CALLSCOPE_STATE + 400)
#define CALLSCOPE_THREAD (CALLSCOPE_STATE + 408)
#define CALLSCOPE_ATTENTION 8

// Not an error number of Linux: a system call was not made, or the kernel wants it made again.
#define CALLSCOPE_RESTART (-512)
