// The engine: a program that becomes another program, and counts what that one does.
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <cstdio>
#include <cstring>

#include "engine/cpu_identity.h"
#include "engine/dispatch.h"
#include "engine/kernel/memory_calls.h"
#include "engine/kernel/repeatable.h"
#include "engine/kernel/self_view.h"
#include "engine/kernel/signal_frame.h"
#include "engine/kernel/signals.h"
#include "engine/launch/executable.h"
#include "engine/runtime/engine_scope.h"
#include "engine/runtime/session.h"
#include "engine/simulate/probes.h"
#include "engine/simulate/simulator.h"
#include "engine/stacks/context_tree.h"
#include "engine/startup/elf_loader.h"
#include "engine/startup/initial_stack.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {
namespace {

// Between the engine's heap and that of a position-independent program.
constexpr Address kBreakDistance = Address{16} << 30;
constexpr std::uint64_t kInitialFlags = 0x202;

Thread& start_engine(const launch::Handover& handover, const InitialStack& stack) {
  join_session(handover.session_descriptor);
  remember_engine_thread_pointer();
  start_log(stack.command());
  set_slot_state(handover.previous_log, shared::SlotState::kLogDone);
  start_context_tree(settings().context_limit);

  static ThreadGroup group;
  std::byte* memory = reserve_near(CodeCache::bytes() + simulator_bytes() + thread_bytes());
  Thread& thread = adopt_first_thread(memory + CodeCache::bytes(), group);
  attach_counters(thread, log_slot() == kNone ? kNone : claim_slot(), log_slot());
  const char* slash = std::strrchr(handover.name, '/');
  prctl(PR_SET_NAME, slash == nullptr ? handover.name : slash + 1);
  become_current_thread(thread);
  check_processor();
  the_code_cache = new CodeCache(memory, thread);
  emit_common_code();
  if (settings().simulates()) emit_bridges();
  install_signal_stack(thread);
  adopt_signal_state(thread);
  return thread;
}

void note_vdso_of(Thread& thread, const InitialStack& stack) {
  const Address start = stack.auxiliary(AT_SYSINFO_EHDR);
  if (start == 0) return;
  const auto& header = *pointer_to<Elf64_Ehdr>(start);
  note_vdso(thread, start,
            round_up(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr), kPageBytes));
}

void load_program(Thread& thread, const launch::Handover& handover, InitialStack& stack) {
  const EngineScope scope(thread);
  const FileDescriptor file(handover.program_descriptor);
  set_executable_path(path_of_descriptor(file.get()));
  const LoadedImage program = load_image(thread, file.get());
  thread.pc = program.entry;
  stack.set_auxiliary(AT_BASE, 0);
  if (const std::string path = launch::interpreter_of(file.get()); !path.empty()) {
    const FileDescriptor loader_file(open(path.c_str(), O_RDONLY));
    const LoadedImage loader = load_image(thread, loader_file.get());
    thread.pc = loader.entry;
    stack.set_auxiliary(AT_BASE, loader.bias);
  }
  note_vdso_of(thread, stack);
  if (settings().is_repeatable) {
    constexpr std::size_t kRandomBytes = 16;
    stack.move_to_fixed_place();
    fill_repeatably(thread, stack.auxiliary(AT_RANDOM), kRandomBytes);
  }
  stack.set_auxiliary(AT_PHDR, program.program_headers);
  stack.set_auxiliary(AT_PHNUM, program.program_header_count);
  stack.set_auxiliary(AT_ENTRY, program.entry);
  stack.set_auxiliary(AT_EXECFN, as_word(handover.name));
  stack.show_in_proc(program.start, program.end);
  set_initial_break(program.is_position_independent
                        ? round_up(as_word(sbrk(0)) + kBreakDistance, kPageBytes)
                        : program.end);
  if (program.wants_executable_stack) {
    mprotect(pointer_to<void>(round_down(stack.stack_pointer(), kPageBytes)), kPageBytes,
             PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN);
    note_executable_stack(stack.stack_pointer());
  }
  thread[kRsp] = stack.stack_pointer();
  thread.state.flags = kInitialFlags;
  thread.program_fs = 0;
  reset_extended_state(thread);
}

}  // namespace
}  // namespace callscope::engine

int main(int /*argument_count*/, char** arguments) {
  using namespace callscope::engine;
  InitialStack stack(arguments);
  const std::optional<callscope::launch::Handover> handover = stack.take_handover();
  if (!handover) {
    std::fputs("This is a part of callscope. Run `callscope count -- COMMAND`.\n", stderr);
    return 125;
  }
  // Large blocks stay in the heap, so that they take no room near the code cache.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TOP_PAD, 1 << 20);
  Thread& thread = start_engine(*handover, stack);
  load_program(thread, *handover, stack);
  run_program(thread, true);
}
