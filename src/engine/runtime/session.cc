#include "engine/runtime/session.h"

#include <sys/mman.h>

#include <cerrno>

#include "engine/runtime/memory.h"

namespace callscope::engine {
namespace {

using shared::SlotId;
using shared::SlotState;

shared::Session* the_session;

}  // namespace

void ring_collector() {
  ++the_session->doorbell;
  futex_wake_all(&the_session->doorbell);
}

shared::Settings the_settings;

bool collector_is_gone() {
  const int owner = __atomic_load_n(&the_session->collector_alive.__data.__lock, __ATOMIC_RELAXED);
  return the_session->closed != 0 || (owner & FUTEX_OWNER_DIED) != 0;
}

void join_session(int descriptor) {
  std::byte* where = reserve_far(sizeof(shared::Session));
  if (failed(system_call(SYS_mmap, where, sizeof(shared::Session), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_FIXED, descriptor, 0))) {
    fail("cannot map the memory shared with the collector");
  }
  system_call(SYS_madvise, where, sizeof(shared::Session), MADV_DONTDUMP);
  system_call(SYS_close, descriptor);
  the_session = reinterpret_cast<shared::Session*>(where);
  the_settings = the_session->settings;
}

shared::Session& session() { return *the_session; }

SlotId claim_slot() {
  // The collector frees slots as it reads them, so a full table is worth a few seconds' wait.
  for (int attempt = 0; attempt < 1000; ++attempt) {
    if (collector_is_gone()) return shared::kNone;
    for (SlotId slot = 0; slot < shared::kSlotCount; ++slot) {
      SlotState expected = SlotState::kFree;
      if (the_session->slots[slot] != expected ||
          !the_session->slots[slot].compare_exchange_strong(expected, SlotState::kClaimed)) {
        continue;
      }
      SlotId in_use = the_session->slots_in_use;
      while (in_use <= slot && !the_session->slots_in_use.compare_exchange_weak(in_use, slot + 1)) {
      }
      return slot;
    }
    const timespec pause{0, 10'000'000};
    system_call(SYS_nanosleep, &pause);
  }
  fail("more than 32,768 threads and processes are alive at once");
}

void map_slot(SlotId slot, void* where, std::size_t bytes) {
  long result = 0;
  if (slot == shared::kNone) {
    result = system_call(SYS_mmap, where, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  } else {
    // Without a descriptor, mremap can still map more of a file: an old size of zero makes a
    // second mapping. Stretch that to the slot's end, and keep only the slot.
    const std::size_t offset = shared::slot_offset(slot);
    const long whole = system_call(SYS_mremap, the_session, 0, offset + bytes, MREMAP_MAYMOVE);
    result = failed(whole) ? whole
                           : system_call(SYS_mremap, whole + offset, bytes, bytes,
                                         MREMAP_MAYMOVE | MREMAP_FIXED, where);
    if (!failed(whole)) system_call(SYS_munmap, whole, offset);
  }
  if (failed(result)) fail("cannot map counters; the process is out of memory or mappings");
  system_call(SYS_madvise, where, bytes, MADV_DONTDUMP);
}

void set_slot_state(SlotId slot, SlotState state) {
  if (slot == shared::kNone) return;
  the_session->slots[slot] = state;
  if (state != SlotState::kLog && state != SlotState::kThread) ring_collector();
}

bool ask_collector(SlotId thread_slot) {
  if (thread_slot == shared::kNone) return false;
  set_slot_state(thread_slot, SlotState::kThreadAsking);
  const std::atomic<SlotState>& state = the_session->slots[thread_slot];
  for (SlotState seen = state;
       seen == SlotState::kThreadAsking || seen == SlotState::kThreadWaiting; seen = state) {
    if (collector_is_gone()) return false;
    const timespec limit{0, 100'000'000};
    futex_wait(&state, static_cast<std::uint32_t>(seen), &limit);
  }
  return true;
}

}  // namespace callscope::engine
