#include "engine/runtime/engine_scope.h"

#include "engine/runtime/lock.h"

namespace callscope::engine {
namespace {

Lock engine_lock;
Address engine_fs;

Address read_fs() {
  Address base = 0;
  asm volatile("rdfsbase %0" : "=r"(base));
  return base;
}

void write_fs(Address base) { asm volatile("wrfsbase %0" : : "r"(base) : "memory"); }

}  // namespace

void remember_engine_thread_pointer() { engine_fs = read_fs(); }

EngineScope::EngineScope(Thread& thread) : thread_(thread) {
  asm volatile("xsave64 %0" : "+m"(thread.extended_state) : "a"(kSavedComponents), "d"(0));
  thread.program_fs = read_fs();
  write_fs(engine_fs);
  engine_lock.lock();
}

EngineScope::~EngineScope() {
  engine_lock.unlock();
  load_program_state(thread_);
}

EngineUnlocked::EngineUnlocked() { engine_lock.unlock(); }
EngineUnlocked::~EngineUnlocked() { engine_lock.lock(); }

[[gnu::noinline]] void load_program_state(Thread& thread) {
  write_fs(thread.program_fs);
  asm volatile("xrstor64 %0"
               :
               : "m"(thread.extended_state), "a"(kSavedComponents), "d"(0)
               : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                 "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

}  // namespace callscope::engine
