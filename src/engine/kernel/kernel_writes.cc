#include "engine/kernel/kernel_writes.h"

#include <algorithm>

#include "engine/runtime/engine_scope.h"
#include "engine/runtime/memory.h"
#include "engine/translate/code_guards.h"

namespace callscope::engine {
namespace {

void lift_if_any(Thread& thread, Address start, Address end) {
  if (!may_have_guards(start, end)) return;
  const EngineScope scope(thread);
  lift_guards(start, end);
}

// Most buffers are the first or second argument, with their length after them or a small one.
void lift_for_buffers(Thread& thread, const SystemCall& call) {
  constexpr std::uint64_t kLeastAddress = std::uint64_t{64} << 10;
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 40;
  constexpr std::uint64_t kStructureBytes = 512;
  for (const std::size_t index : {0, 1}) {
    if (call[index] < kLeastAddress) continue;
    const std::uint64_t length = call[index + 1] < kMostBytes ? call[index + 1] : 0;
    lift_if_any(thread, call[index], call[index] + std::max(length, kStructureBytes));
  }
}

}  // namespace

void lift_guards_before(Thread& thread, const SystemCall& call) {
  switch (call.number) {
    case SYS_io_setup:
    case SYS_io_uring_setup:
    case SYS_userfaultfd: {
      const EngineScope scope(thread);
      return lift_guards_for_good();  // These write at any later time.
    }
    case SYS_readv:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_process_vm_readv:
    case SYS_process_vm_writev:
    case SYS_vmsplice:
      return lift_if_any(thread, 0, UINT64_MAX);
    default:
      if (may_have_guards()) lift_for_buffers(thread, call);
  }
}

}  // namespace callscope::engine
