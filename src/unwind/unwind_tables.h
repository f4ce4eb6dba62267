#pragma once

#include <optional>
#include <vector>

#include "symbols/call_frames.h"
#include "unwind/frame_rule.h"

namespace callscope {

// Finds rules in the unwind tables of one binary. It reads only the description that is asked for,
// since a profile touches a small part of a large binary.
class UnwindTables {
 public:
  // Both files must outlive it. `debug_file` may be null.
  UnwindTables(const ElfFile& binary, const ElfFile* debug_file)
      : binary_(binary), debug_file_(debug_file) {}

  // These take addresses as they stand in the binary, and throw MalformedData.
  std::optional<FrameRule> find_in_eh_frame(std::uint64_t address);
  std::optional<FrameRule> find_in_debug_frame(std::uint64_t address);

 private:
  struct IndexEntry {
    std::uint64_t start;
    std::uint64_t offset;
  };
  struct Table {
    CallFrameSection section;
    std::vector<IndexEntry> index = {};  // Sorted.
    std::uint64_t bias = 0;

    void build_index();
    std::optional<FrameRule> rule_in_description(std::uint64_t offset, std::uint64_t address);
    std::optional<FrameRule> find(std::uint64_t address);
  };

  void open_eh_frame();
  void open_debug_frame();

  const ElfFile& binary_;
  const ElfFile* debug_file_;
  std::optional<Table> eh_frame_;
  std::optional<Table> debug_frame_;
  MappedBytes decompressed_;
  // The linker's own index in .eh_frame_hdr: pairs of 32-bit distances from `header_address_`.
  Bytes linker_index_;
  std::uint64_t header_address_ = 0;
};

}  // namespace callscope
