#pragma once

#include <map>
#include <vector>

#include "inspect/proc_files.h"
#include "symbols/elf_file.h"
#include "unwind/architecture.h"
#include "unwind/memory.h"

namespace callscope {

// A core from the kernel, gcore or QEMU, of any architecture that can be unwound.
class CoreFile : public Memory {
 public:
  struct Thread {
    pid_t tid = 0;
    int signal = 0;
    Registers registers;
  };
  struct Segment {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    bool is_writable = false;
    bool is_executable = false;
    Bytes bytes;  // May be short, or empty.
  };

  // Throws Error unless it holds a thread. Lesser damage is added to `warnings`.
  CoreFile(MappedBytes image, const std::string& path, std::vector<std::string>& warnings);

  [[nodiscard]] const std::string& path() const { return elf_.path(); }
  [[nodiscard]] const Architecture& architecture() const { return *architecture_; }
  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] const std::vector<Thread>& threads() const { return threads_; }
  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }  // Sorted.
  // Empty if the core has no such note. They state no permissions.
  [[nodiscard]] const std::vector<MemoryMapping>& mapped_files() const { return mapped_files_; }
  // From the auxiliary vector, or 0.
  [[nodiscard]] std::uint64_t auxiliary(std::uint64_t type) const;
  [[nodiscard]] std::uint64_t signature_bits() const { return signature_bits_; }

  [[nodiscard]] std::uint64_t stack_end(std::uint64_t stack_pointer) const override;

 private:
  Window window_at(std::uint64_t address) override;
  void read_note(const ElfNote& note);
  void read_mapped_files(ByteReader note);

  ElfFile elf_;
  const Architecture* architecture_ = nullptr;
  pid_t pid_ = 0;
  std::vector<Thread> threads_;
  std::vector<Segment> segments_;
  std::vector<MemoryMapping> mapped_files_;
  std::map<std::uint64_t, std::uint64_t> auxiliary_;
  std::uint64_t signature_bits_ = 0;
};

}  // namespace callscope
