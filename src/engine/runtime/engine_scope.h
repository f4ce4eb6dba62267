#pragma once

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Call once, while `fs` is still the engine's.
void remember_engine_thread_pointer();

// Makes libraries and the engine's tables safe to use. It takes the one lock, saves the wide
// registers that libc would change, and points `fs` at the engine's own thread-local storage,
// which all threads share under that lock. Never block inside one on the program's behalf.
class EngineScope {
 public:
  explicit EngineScope(Thread& thread);
  EngineScope(const EngineScope&) = delete;
  EngineScope& operator=(const EngineScope&) = delete;
  ~EngineScope();

 private:
  Thread& thread_;
};

// Inside a scope: lets other threads into the engine while this one waits. No library may be
// called.
class EngineUnlocked {
 public:
  EngineUnlocked();
  EngineUnlocked(const EngineUnlocked&) = delete;
  EngineUnlocked& operator=(const EngineUnlocked&) = delete;
  ~EngineUnlocked();
};

// x87, SSE, AVX and AVX-512. Nothing in the engine touches any other component.
inline constexpr std::uint32_t kSavedComponents = 0xe7;

// Loads `fs` and the wide registers from the thread, as leaving a scope does.
void load_program_state(Thread& thread);

}  // namespace callscope::engine
