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

// Fills columns row by row: first those of numbers, and then those of text.
struct TextRows {
  TextRows(const std::vector<std::string>& number_headings,
           const std::vector<std::string>& text_headings);
  void add(std::vector<std::string> cells);
  void drop_blank_columns();

  std::vector<TextColumn> columns;
};

enum class NameLength { kShort, kFull };

struct TextMedium {
  bool colour = false;
  std::optional<std::size_t> width;  // Text columns are elided to fit.
  NameLength names = NameLength::kShort;
};

// Columns that are optional give way, last first, when the others would have to be elided.
// Numbers align right and text left. All columns must have the same number of cells.
void write_table(std::vector<TextColumn> columns, const TextMedium& medium, OutputFile& output);

// The cells must be Markdown already.
void write_markdown_table(const std::vector<TextColumn>& columns, OutputFile& output);
// Printable text as a code span, in which nothing is markup.
std::string markdown_code(const std::string& text);

}  // namespace callscope
