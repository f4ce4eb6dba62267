// The records of .eh_frame and .debug_frame. Every function here throws MalformedData.
#pragma once

#include <optional>

#include "symbols/elf_file.h"

namespace callscope {

// What frame descriptions take from their common information entry (CIE).
struct CommonFrameEntry {
  std::uint64_t offset = ~std::uint64_t{0};
  std::uint64_t code_alignment = 1;
  std::int64_t data_alignment = 1;
  std::uint64_t return_register = 0;
  std::uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  ByteReader instructions = {};
};

// How to unwind the code in [start, end): an FDE.
struct FrameDescription {
  std::uint64_t offset = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  ByteReader instructions = {};
};

// Data with encoded pointers, which may be relative to where it is loaded.
struct PointerData {
  ByteReader reader;
  std::uint64_t address = 0;
  unsigned address_size = 8;

  // `from` must be a part of `reader`.
  std::uint64_t read_pointer(ByteReader& from, std::uint8_t encoding) const;
};

// Empty if the binary has none.
PointerData find_eh_frame_header(const ElfFile& binary);

class CallFrameSection {
 public:
  // Works without section headers too. Empty if the binary has none.
  static CallFrameSection eh_frame_of(const ElfFile& binary);
  // `plain` is the section of `holder` after any decompression, and must outlive the result.
  static CallFrameSection debug_frame_of(const ElfFile& holder, Bytes plain);

  // The first description at or after `offset`, which it moves on to the record after that.
  std::optional<FrameDescription> next_description(std::uint64_t& offset);
  // That of the last description.
  [[nodiscard]] const CommonFrameEntry& common() const { return common_; }
  [[nodiscard]] const PointerData& data() const { return data_; }

 private:
  void read_common_entry(std::uint64_t offset);
  // The offset of the record's CIE, or nothing if it is one.
  std::optional<std::uint64_t> read_common_offset(Record& record) const;

  PointerData data_;
  bool is_debug_frame_ = false;
  bool ends_at_terminator_ = false;
  CommonFrameEntry common_;
};

}  // namespace callscope
