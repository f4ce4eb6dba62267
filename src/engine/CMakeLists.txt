add_library(callscope_launch STATIC launch/executable.cc launch/handover.cc)
set_target_properties(callscope_launch PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_library(ZYDIS_LIBRARY Zydis REQUIRED)

add_executable(callscope-engine
  cpu_identity.cc
  dispatch.cc
  kernel/clone.cc
  kernel/exec.cc
  kernel/faults.cc
  kernel/kernel_writes.cc
  kernel/memory_calls.cc
  kernel/repeatable.cc
  kernel/self_view.cc
  kernel/signal_frame.cc
  kernel/signals.cc
  kernel/system_calls.cc
  kernel/threads.cc
  regions/client_requests.cc
  regions/name_suffixes.cc
  regions/regions.cc
  runtime/engine_scope.cc
  runtime/failure.cc
  runtime/log.cc
  runtime/memory.cc
  runtime/session.cc
  runtime/switch.S
  runtime/thread.cc
  simulate/block_probes.cc
  simulate/memory_use.cc
  simulate/probes.cc
  simulate/simulator.cc
  stacks/context_tree.cc
  stacks/implied_calls.cc
  stacks/landing.cc
  stacks/shadow_stack.cc
  stacks/suspended_stacks.cc
  startup/elf_loader.cc
  startup/initial_stack.cc
  startup/main.cc
  translate/assembler.cc
  translate/block_writer.cc
  translate/call_sequences.cc
  translate/code_cache.cc
  translate/code_guards.cc
  translate/code_regions.cc
  translate/indirect_site.cc
  translate/instruction.cc
  translate/linker.cc
  translate/run_plan.cc
  translate/sequences.cc
  translate/translator.cc)
set_target_properties(callscope-engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The program needs the low addresses, and `fs`, where a stack protector looks, is the program's.
target_compile_options(callscope-engine PRIVATE -fPIE -fno-stack-protector -fcf-protection=none
  -march=x86-64 -U_FORTIFY_SOURCE -Wno-missing-field-initializers)
set_source_files_properties(stacks/context_tree.cc runtime/log.cc runtime/memory.cc
  runtime/session.cc simulate/simulator.cc PROPERTIES COMPILE_OPTIONS "-mno-sse;-mno-mmx")
target_link_options(callscope-engine PRIVATE -pie -static-libstdc++ -static-libgcc
  LINKER:--as-needed,-z,now)
target_link_libraries(callscope-engine PRIVATE callscope_launch absl::flat_hash_map ${ZYDIS_LIBRARY})
