#include "report/text_table.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace callscope {
namespace {

constexpr std::string_view kGap = "  ";
constexpr std::size_t kNarrowestText = 16;
// Where nothing is elided, one long name must not push all other rows apart.
constexpr std::size_t kMostPadding = 60;

std::string_view margin_of(const TextColumn& column, std::size_t row) {
  return column.margins.empty() ? std::string_view() : column.margins[row];
}

std::string cell_text(const TextColumn& column, std::size_t row, std::optional<std::size_t> width) {
  std::string text(margin_of(column, row));
  if (!width) return text + column.cells[row];
  const std::size_t room = *width - std::min(*width, character_count(text));
  return text + elide_middle(column.cells[row], std::max(room, kNarrowestText));
}

std::size_t natural_width(const TextColumn& column) {
  std::size_t width = character_count(column.heading);
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    width = std::max(width,
                     character_count(margin_of(column, row)) + character_count(column.cells[row]));
  }
  return width;
}

void drop_optional_columns(std::vector<TextColumn>& columns, std::size_t table_width) {
  // A few long names should be elided before all rows lose a column.
  constexpr std::size_t kAmpleText = 40;
  const auto is_too_wide = [&] {
    std::size_t width = kGap.size() * (columns.size() - 1);
    for (const TextColumn& column : columns) width += std::min(natural_width(column), kAmpleText);
    return width > table_width;
  };
  for (auto index = std::ssize(columns); index-- > 0 && is_too_wide();) {
    if (columns.begin()[index].is_optional) columns.erase(columns.begin() + index);
  }
}

// Narrows the widest text column, a character at a time, until the table fits.
std::vector<std::size_t> column_widths(const std::vector<TextColumn>& columns,
                                       std::optional<std::size_t> table_width) {
  std::vector<std::size_t> widths;
  for (const TextColumn& column : columns) {
    const std::size_t most = std::max(table_width.value_or(kMostPadding), kMostPadding);
    widths.push_back(std::min(natural_width(column), most));
  }
  const std::size_t gaps = kGap.size() * (columns.size() - 1);
  while (table_width && std::accumulate(widths.begin(), widths.end(), gaps) > *table_width) {
    std::size_t* widest = nullptr;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const std::size_t to_beat = widest == nullptr ? kNarrowestText : *widest;
      const bool is_text = columns[index].kind == TextColumn::Kind::kText;
      if (is_text && widths[index] > to_beat) widest = &widths[index];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

}  // namespace

TextRows::TextRows(const std::vector<std::string>& number_headings,
                   const std::vector<std::string>& text_headings) {
  for (const std::string& heading : number_headings) {
    columns.push_back({.heading = heading, .kind = TextColumn::Kind::kNumber, .cells = {}});
  }
  for (const std::string& heading : text_headings)
    columns.push_back({.heading = heading, .cells = {}});
}

void TextRows::add(std::vector<std::string> cells) {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    columns[index].cells.push_back(std::move(cells.at(index)));
  }
}

void TextRows::drop_blank_columns() {
  std::erase_if(columns, [](const TextColumn& column) {
    return std::ranges::all_of(column.cells, [](const std::string& cell) { return cell.empty(); });
  });
}

std::string markdown_code(const std::string& text) {
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += fence;
  const char* padding = fence.size() > 1 || text.empty() ? " " : "";
  return fence + padding + text + padding + fence;
}

void write_markdown_table(const std::vector<TextColumn>& columns, OutputFile& output) {
  const auto write_row = [&](auto cell_of) {
    std::string line = "|";
    for (const TextColumn& column : columns) {
      line += ' ';
      // A bar ends a cell even inside a code span.
      for (const char character : std::string(cell_of(column))) {
        line.append(character == '|' ? "\\" : "").push_back(character);
      }
      line += " |";
    }
    output.write(line + '\n');
  };
  write_row([](const TextColumn& column) { return column.heading; });
  write_row([](const TextColumn& column) {
    return column.kind == TextColumn::Kind::kNumber ? "--:" : "---";
  });
  for (std::size_t row = 0; row < columns.front().cells.size(); ++row) {
    write_row([row](const TextColumn& column) { return column.cells[row]; });
  }
}

void write_table(std::vector<TextColumn> columns, const TextMedium& medium, OutputFile& output) {
  if (medium.width) drop_optional_columns(columns, *medium.width);
  const std::vector<std::size_t> widths = column_widths(columns, medium.width);
  std::string line;
  for (std::size_t row = 0; row <= columns.front().cells.size(); ++row) {
    line.clear();
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const TextColumn& column = columns[index];
      const auto room = medium.width && column.kind == TextColumn::Kind::kText
                            ? std::optional(widths[index])
                            : std::nullopt;
      const std::string cell = row == 0 ? column.heading : cell_text(column, row - 1, room);
      const std::size_t padding = widths[index] - std::min(widths[index], character_count(cell));
      const bool is_number = column.kind == TextColumn::Kind::kNumber;
      line.append(is_number ? padding : 0, ' ');
      line += styled(cell, row == 0 ? Style::kBold : column.style, medium.colour);
      line.append(is_number ? 0 : padding, ' ');
      line += kGap;
    }
    line.resize(line.find_last_not_of(' ') + 1);
    line += '\n';
    output.write(line);
  }
}

}  // namespace callscope
