#include "engine/runtime/memory.h"

#include <sys/mman.h>

#include <atomic>

namespace callscope::engine {

extern "C" std::size_t callscope_copy(void* to, const void* from, std::size_t bytes);

namespace {

// Far enough below the libraries to stay out of their way, and still inside the range that
// sanitizers leave to the application.
constexpr std::uint64_t kFarDistance = std::uint64_t{64} << 30;

std::atomic<Address> far_cursor;
std::atomic<std::size_t> reserved_total;

std::byte* reserve(Address hint, std::size_t bytes) {
  const long mapped = system_call(SYS_mmap, hint, bytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (failed(mapped)) {
    fail("cannot reserve address space for counting; ",
         "raise `ulimit -v` and `ulimit -d`, and allow memory overcommit");
  }
  const Address start = round_up(mapped, kHugePageBytes);
  system_call(SYS_munmap, mapped, start - mapped);
  system_call(SYS_munmap, start + bytes, mapped + kHugePageBytes - start);
  system_call(SYS_madvise, start, bytes, MADV_DONTDUMP);
  reserved_total += bytes;
  return pointer_to<std::byte>(start);
}

}  // namespace

std::byte* reserve_near(std::size_t bytes) { return reserve(0, round_up(bytes, kPageBytes)); }

std::byte* reserve_far(std::size_t bytes) {
  if (far_cursor == 0) {
    // The kernel put the engine's libc where it will put the program's.
    far_cursor = round_down(as_word(&mmap) - kFarDistance, kHugePageBytes);
  }
  const std::size_t step = round_up(bytes, kHugePageBytes) + kHugePageBytes;
  return reserve(far_cursor -= step, round_up(bytes, kPageBytes));
}

void release(void* memory, std::size_t bytes) {
  system_call(SYS_munmap, memory, bytes);
  reserved_total -= round_up(bytes, kPageBytes);
}

void prefer_huge_pages(void* memory, std::size_t bytes, std::size_t small_bytes) {
  if (bytes <= small_bytes) return;
  system_call(SYS_madvise, as_word(memory) + small_bytes, bytes - small_bytes, MADV_HUGEPAGE);
}

std::size_t reserved_bytes() { return reserved_total; }

bool copy_checked(void* to, const void* from, std::size_t bytes) {
  return callscope_copy(to, from, bytes) == 0;
}

}  // namespace callscope::engine
