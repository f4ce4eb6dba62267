#include "engine/kernel/memory_calls.h"

#include <sys/mman.h>
#include <sys/shm.h>

#include "engine/runtime/engine_scope.h"
#include "engine/runtime/memory.h"
#include "engine/translate/code_guards.h"
#include "engine/translate/code_regions.h"

namespace callscope::engine {
namespace {

// The kernel keeps at least this much free below the main stack.
constexpr Address kStackGap = Address{120} << 20;
constexpr int kAccess = PROT_READ | PROT_WRITE | PROT_EXEC;

Address break_start;
Address current_break;

long move_break(Address wanted) {
  const Address mapped_end = round_up(current_break, kPageBytes);
  const Address wanted_end = round_up(wanted, kPageBytes);
  if (wanted < break_start || wanted_end < wanted) return static_cast<long>(current_break);
  if (wanted_end < mapped_end) {
    system_call(SYS_munmap, wanted_end, mapped_end - wanted_end);
    note_unmapped(wanted_end, mapped_end - wanted_end);
  } else if (wanted_end > mapped_end &&
             failed(system_call(SYS_mmap, mapped_end, wanted_end - mapped_end,
                                PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0))) {
    return static_cast<long>(current_break);
  }
  return static_cast<long>(current_break = wanted);
}

void follow(Thread& thread, const SystemCall& call, Address result) {
  const auto protection = static_cast<int>(call[2]);
  switch (call.number) {
    case SYS_mmap:
      return note_mapped(
          thread, {.start = result,
                   .length = call[1],
                   .protection = protection & kAccess,
                   .is_shared = (call[3] & MAP_SHARED) != 0,
                   .descriptor = (call[3] & MAP_ANONYMOUS) != 0 ? -1 : static_cast<int>(call[4]),
                   .file_offset = call[5]});
    case SYS_munmap:
      return note_unmapped(call[0], call[1]);
    case SYS_mremap:
      return note_moved(call[0], call[1], result, call[2], (call[3] & MREMAP_DONTUNMAP) != 0);
    case SYS_shmat: {
      shmid_ds segment{};
      if (shmctl(static_cast<int>(call[0]), IPC_STAT, &segment) != 0) return;
      return note_mapped(thread, {.start = result,
                                  .length = segment.shm_segsz,
                                  .protection = (call[2] & SHM_EXEC) != 0 ? kAccess : PROT_READ,
                                  .is_shared = true});
    }
    default:
      if ((protection & PROT_GROWSDOWN) != 0 && (protection & PROT_EXEC) != 0)
        note_executable_stack(call[0]);
      return note_protected(call[0], call[1], protection & kAccess);
  }
}

}  // namespace

void set_initial_break(Address address) { current_break = break_start = address; }

void note_executable_stack(Address inside) {
  note_protected(round_up(inside, kPageBytes) - kStackGap, kStackGap, kAccess);
}

// The lock is held across the call, so that the regions change in the same order as the mappings.
long change_memory(Thread& thread, SystemCall& call) {
  const EngineScope scope(thread);
  if (call.number == SYS_brk) return move_break(call[0]);
  const bool takes_protection =
      call.number == SYS_mmap || call.number == SYS_mprotect || call.number == SYS_pkey_mprotect;
  // Translation must be able to read code.
  if (takes_protection && (call[2] & PROT_EXEC) != 0) call[2] |= PROT_READ;
  if (call.number != SYS_shmat && call[0] != 0) lift_guards(call[0], call[0] + call[1]);
  const long result = call_kernel(call);
  if (!failed(result)) follow(thread, call, result);
  return result;
}

}  // namespace callscope::engine
