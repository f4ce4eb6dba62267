#pragma once

#include <memory>
#include <string>

#include "symbols/byte_reader.h"
#include "symbols/source_map.h"

namespace callscope {

// Every answer of a SourceMap but its discriminators, as flat arrays that need no parsing. They
// are in this machine's byte order. Empty if the addresses span more than 4 GB.
std::string build_source_index(SourceMap& source);

// Answers from the result of build_source_index().
class SourceIndex : public SourceMap {
 public:
  // `bytes` must outlive it, and be aligned to 8. Throws MalformedData if its sizes do not add up.
  explicit SourceIndex(Bytes bytes);

  std::uint64_t find(std::uint64_t address, std::vector<SourceFrame>& frames) override;

  struct Header {
    std::uint64_t base_address = 0;
    std::uint32_t row_count = 0;
    std::uint32_t frame_count = 0;
  };
  // Holds until the next row's start.
  struct Row {
    std::uint32_t start = 0;  // From the base address.
    std::uint32_t frame = 0;  // Frames count from 1, and 0 is none.
  };
  struct Frame {
    std::uint32_t function = 0;  // These two are offsets of strings.
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::uint32_t outer = 0;  // An earlier frame.
  };

 private:
  std::uint64_t base_address_ = 0;
  std::span<const Row> rows_;
  std::span<const Frame> frames_;
  Bytes strings_;
};

}  // namespace callscope
