#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/output_file.h"
#include "support/terminal.h"

namespace callscope {

struct TextColumn {
  enum class Kind { kNumber, kText };
  std::string heading;
  Kind kind = Kind::kText;
  Style style = Style::kPlain;
  bool is_optional = false;
  std::vector<std::string> cells;         // Printable already.
  std::vector<std::string> margins = {};  // If any, each goes before its cell and is never elided.
};

struct TextMedium {
  bool colour = false;
  std::optional<std::size_t> width;  // Text columns are elided to fit.
};

// Columns that are optional give way, last first, when the others would have to be elided.
// Numbers align right and text left. All columns must have the same number of cells.
void write_table(std::vector<TextColumn> columns, const TextMedium& medium, OutputFile& output);

}  // namespace callscope
