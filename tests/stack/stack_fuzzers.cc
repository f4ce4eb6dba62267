// libFuzzer targets. FUZZ_TARGET names the one that an executable runs.
#include "inspect/core_objects.h"
#include "profile/profile_check.h"
#include "sample/perf_data.h"
#include "unwind/unwinder.h"

namespace callscope {

const DebugSearch kOffline{.debug_directories = {}, .sysroot = {}, .may_download = false};

// A binary's tables, with the same bytes as the stack.
void fuzz_tables(Bytes bytes) {
  const auto object = std::make_shared<CodeObject>(
      "input", "", [bytes] { return ObjectFile::from_memory(bytes, "input", kOffline); });
  if (object->file() == nullptr) return;
  const ElfFile& binary = object->file()->binary();
  const Architecture* architecture = find_architecture(binary.machine(), binary.address_size());
  if (architecture == nullptr) return;
  AddressSpace space;
  space.add({0, bytes.size(), 0, object});
  StackCopy memory(0, bytes);
  UnwoundStack stack;
  Registers registers;
  for (std::uint64_t pc = 0; pc < bytes.size(); pc += 1 + bytes.size() / 500) {
    for (unsigned number = 0; number < kMostRegisters; ++number) registers.set(number, pc & ~7U);
    registers.set(architecture->program_counter, pc);
    Unwinder(*architecture, space, memory, {}, stack).unwind(registers);
  }
}

void fuzz_core(Bytes bytes) {
  std::vector<std::string> warnings;
  const auto core = std::make_shared<CoreFile>(MappedBytes::copy_of(bytes), "input", warnings);
  const AddressSpace space = address_space_of_core(core, "", kOffline, warnings);
  UnwoundStack stack;
  for (const CoreFile::Thread& thread : core->threads()) {
    Unwinder(core->architecture(), space, *core, {}, stack).unwind(thread.registers);
  }
}

void fuzz_perf_data(Bytes bytes) { check_profile(sample::decode_perf_data(bytes, kOffline)); }

}  // namespace callscope

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    callscope::FUZZ_TARGET(std::as_bytes(std::span(data, size)));
  } catch (const callscope::Error&) {
    // A refusal is the right answer to most inputs.
  }
  return 0;
}
