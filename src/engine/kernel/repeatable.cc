#include "engine/kernel/repeatable.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

#include "engine/runtime/memory.h"

namespace callscope::engine {
namespace {

bool is_random_device(std::uint64_t descriptor) {
  constexpr dev_t kRandom = 0x108;
  constexpr dev_t kUnblockingRandom = 0x109;
  struct stat status;
  return system_call(SYS_fstat, descriptor, &status) == 0 && S_ISCHR(status.st_mode) &&
         (status.st_rdev == kRandom || status.st_rdev == kUnblockingRandom);
}

}  // namespace

// Each thread and process has a sequence of its own, or their temporary files would collide.
void fill_repeatably(Thread& thread, Address start, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += sizeof(std::uint64_t)) {
    std::uint64_t word = (thread.counts.header.serial << 40) + ++thread.random_words;
    for (int round = 0; round < 3; ++round) word = (word ^ word >> 29) * 0x9e3779b97f4a7c15;
    word ^= word >> 32;
    if (!copy_checked(pointer_to<void>(start + done), &word, std::min(sizeof word, bytes - done))) {
      return;
    }
  }
}

long read_repeatably(Thread& thread, const SystemCall& call) {
  const long result = pass_to_kernel(call);
  if (result <= 0) return result;
  if (call.number == SYS_getrandom) {
    fill_repeatably(thread, call[0], result);
  } else if (is_random_device(call[0])) {
    fill_repeatably(thread, call[1], result);
  }
  return result;
}

}  // namespace callscope::engine
