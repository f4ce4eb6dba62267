#include "inspect/core_objects.h"
#include "inspect/process_stacks.h"
#include "inspect/unpacked_file.h"

namespace callscope {

ProcessStacks stacks_of_core(const std::string& path, const std::string& executable,
                             const StackRequest& request) {
  ProcessStacks result;
  const auto core =
      std::make_shared<CoreFile>(map_unpacked(path, result.warnings), path, result.warnings);
  result.pid = core->pid();
  result.is_core = true;
  result.architecture = &core->architecture();
  result.space = address_space_of_core(core, executable, request.search, result.warnings);
  UnwindOptions options = request.unwinding;
  options.signature_bits = core->signature_bits();
  for (const CoreFile::Thread& thread : core->threads()) {
    result.threads.push_back({.tid = thread.tid, .signal = thread.signal});
    Unwinder(core->architecture(), result.space, *core, options, result.threads.back().stack)
        .unwind(thread.registers);
    if (request.only_one_thread) break;
  }
  return result;
}

}  // namespace callscope
