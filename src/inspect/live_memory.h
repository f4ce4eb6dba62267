#pragma once

#include <sys/types.h>

#include <memory>
#include <span>

#include "inspect/proc_files.h"
#include "unwind/memory.h"

namespace callscope {

// Fills `buffer` as far as the process's memory goes on, and returns that part.
Bytes read_process_memory(pid_t tid, std::uint64_t address, std::span<std::byte> buffer);

// Reads a running process in pieces that grow, so that a shallow stack takes one system call.
class LiveMemory : public Memory {
 public:
  // Forgets what it has read. `mappings` may be empty, and must last while it is used.
  void start(pid_t tid, std::span<const MemoryMapping> mappings = {});
  // Copies the top of a stack now. From then on it reads nothing else.
  void freeze_stack(std::uint64_t stack_pointer, std::size_t most_bytes);
  // Whether more than the frozen part was asked for.
  [[nodiscard]] bool has_missed() const { return has_missed_; }

  [[nodiscard]] std::uint64_t stack_end(std::uint64_t stack_pointer) const override;

 private:
  Window window_at(std::uint64_t address) override;
  void fetch(std::uint64_t start, std::size_t size);

  pid_t tid_ = 0;
  std::span<const MemoryMapping> mappings_;
  std::unique_ptr<std::byte[]> buffer_;
  std::size_t capacity_ = 0;
  Window held_;
  bool is_frozen_ = false;
  bool has_missed_ = false;
};

// The end of the first writable one that ends past `stack_pointer`. After an overflow, that lies
// below its stack.
template <typename Mappings>
std::uint64_t end_of_stack_in(const Mappings& mappings, std::uint64_t stack_pointer) {
  auto found = std::partition_point(mappings.begin(), mappings.end(),
                                    [&](const auto& each) { return each.end <= stack_pointer; });
  found = std::find_if(found, mappings.end(), [](const auto& each) { return each.is_writable; });
  return found == mappings.end() ? kEndOfAddresses : found->end;
}

}  // namespace callscope
