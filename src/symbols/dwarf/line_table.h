#pragma once

#include <string>
#include <vector>

#include "symbols/dwarf/live_code.h"
#include "symbols/dwarf/unit.h"

namespace callscope::dwarf {

// Holds until the next row's start.
struct LineRow {
  static constexpr std::uint32_t kGap = ~std::uint32_t{0};

  std::uint64_t start = 0;
  std::uint32_t file = kGap;
  std::uint32_t line = 0;
  std::uint32_t discriminator = 0;
};

// One unit's part of .debug_line.
class LineTable {
 public:
  // If it throws MalformedData, the sequences before the damage stay usable.
  void read(const Unit& unit, const LiveCode& live_code);

  // Null in a gap. Lowers `answer_end` to where the answer stops being true.
  const LineRow* find(std::uint64_t address, std::uint64_t& answer_end) const;
  // Empty for an index that the table lacks. Lives as long as the table.
  std::string_view file_path(std::uint64_t index);

 private:
  struct File {
    std::string_view name;
    std::uint64_t directory = 0;
    std::string path;  // Joined on first use: most files hold only declarations.
  };

  void read_old_files(ByteReader& header);
  static std::vector<File> read_file_list(ByteReader& header, const Unit& unit, Format format);

  std::vector<File> directories_;  // The first is the one that the compiler ran in.
  std::vector<File> files_;
  std::vector<LineRow> rows_;
};

}  // namespace callscope::dwarf
