#include "engine/kernel/faults.h"

#include <sys/mman.h>

#include <array>
#include <cstdio>

#include "engine/dispatch.h"
#include "engine/kernel/signals.h"
#include "engine/simulate/simulator.h"
#include "engine/translate/code_guards.h"
#include "engine/translate/instruction.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {
namespace {

constexpr std::uint64_t kInvalidOpcodeTrap = 6;
constexpr std::uint64_t kPageFaultTrap = 14;
constexpr std::uint64_t kUserFetch = 0x14;

bool is_mapped(Address address) {
  std::uint8_t resident = 0;
  return !failed(system_call(SYS_mincore, round_down(address, kPageBytes), 1, &resident));
}

void count_cut_repeat(Thread& thread, const FaultPoint& point, std::uint64_t elements) {
  if (thread.variant.counts()) {
    thread.counts.edges[code_cache().edge_at(point.block, point.index, EdgeKind::kRepeat)] +=
        elements;
  }
  if (thread.variant.simulates()) return simulate_cut_repeat(thread, elements);
  thread.charge(static_cast<std::int64_t>(elements));
}

}  // namespace

bool settle_after_fault(Thread& thread) {
  CodeCache& cache = code_cache();
  const std::uint8_t* host_pc = thread.signals.fault_pc;
  siginfo_t& info = thread.signals.caught[0].info;
  const bool hit_guard = info.si_signo == SIGSEGV && info.si_code == SEGV_ACCERR &&
                         lift_guard_for_write(as_word(info.si_addr));
  // Calls and returns write there from code that is no copy of an instruction.
  if (hit_guard && as_word(info.si_addr) - (thread[kRsp] - sizeof(Address)) < 2 * sizeof(Address)) {
    forget_fault(thread);
    thread.state.resume = host_pc;
    return false;
  }
  // A trap is reported after its instruction.
  const FaultPoint& point = cache.fault_point_for(host_pc - (info.si_signo == SIGTRAP ? 1 : 0));
  const Address copy = as_word(cache.code.start()) + point.code_offset;
  const std::uint64_t scratch = thread[kScratch];
  const std::uint64_t repeats = scratch - thread[kRcx];
  thread.unpark(point.parked);
  const Block& block = cache.blocks[point.block];

  if (point.kind == FaultKind::kSelfCheck || point.kind == FaultKind::kFlagsInSlot) {
    if (point.borrowed == kScratch) thread.state.borrowed = scratch;  // The program's rax.
    unstash_flags(thread);
  } else if (point.borrowed != kNoRegister) {
    thread[point.borrowed] = thread.state.borrowed;
  }
  if (point.kind == FaultKind::kSelfCheck || point.kind == FaultKind::kBindingCheck) {
    // Translating its address again raises the right signal, if there is any.
    forget_fault(thread);
    if (point.kind == FaultKind::kBindingCheck) thread[kRsp] += sizeof(Address);
    cache.discard_run(block.run);
    leave_block_early(thread, point.block, point.index, block.address + point.offset_in_block);
    return true;
  }
  if (point.kind == FaultKind::kFlagsInSlot) take_back_indirect_call(thread, point.block);
  std::uint16_t index = point.index;
  for (Address at = copy; at < as_word(host_pc) && index < block.instruction_count; ++index) {
    at += decode(at, as_word(cache.code.here())).length;
  }
  leave_block_early(thread, point.block, index,
                    block.address + point.offset_in_block + (as_word(host_pc) - copy));
  if (point.kind == FaultKind::kRepeat) count_cut_repeat(thread, point, repeats);
  if (point.kind == FaultKind::kShortRepeat) {
    count_cut_repeat(thread, point, static_cast<std::uint32_t>(repeats));
  }
  if (info.si_addr == host_pc) info.si_addr = pointer_to<void>(thread.pc);
  if (hit_guard) forget_fault(thread);
  return true;
}

bool raise_for_bad_code(Thread& thread) {
  const Address readable_end = locate(thread.pc).readable_end;
  switch (decode(thread.pc, readable_end).flow) {
    case Flow::kInvalid:
      raise_fault(thread, SIGILL, ILL_ILLOPN, thread.pc);
      return true;
    case Flow::kCutOff: {
      constexpr Address kFirstNonCanonical = Address{1} << 47;
      const Address address = std::max(thread.pc, readable_end);
      if (address + kFirstNonCanonical >= 2 * kFirstNonCanonical) {
        raise_fault(thread, SIGSEGV, SI_KERNEL, 0);
      } else {
        raise_fault(thread, SIGSEGV, is_mapped(address) ? SEGV_ACCERR : SEGV_MAPERR, address);
      }
      return true;
    }
    case Flow::kUnsupported: {
      std::array<char, 32> address{};
      std::snprintf(address.data(), address.size(), "%#lx", thread.pc);
      fail("counting does not support the far branch or the use of gs at ", address.data());
    }
    default:
      return false;
  }
}

void raise_fault(Thread& thread, int number, int code, Address address) {
  CaughtSignal fault{.info = {},
                     .is_fault = true,
                     .error_code = address == thread.pc && number == SIGSEGV ? kUserFetch : 0,
                     .trap_number = number == SIGILL ? kInvalidOpcodeTrap : kPageFaultTrap,
                     .fault_address = address};
  fault.info.si_signo = number;
  fault.info.si_code = code;
  fault.info.si_addr = pointer_to<void>(address);
  queue_fault(thread, fault);
}

}  // namespace callscope::engine
