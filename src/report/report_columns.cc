#include "report/report_columns.h"

#include <algorithm>

#include "support/text.h"

namespace callscope {
namespace {

using Rows = std::vector<CostRow>;
using Kind = TextColumn::Kind;

template <typename Cell>
TextColumn column_of(const Rows& rows, const char* heading, Kind kind, Cell cell) {
  TextColumn column{.heading = heading, .kind = kind, .cells = {}};
  for (const CostRow& row : rows) column.cells.push_back(cell(row));
  return column;
}

template <typename Path>
TextColumn path_column(const Profile& profile, const Rows& rows, const char* heading,
                       NameLength length, Path path_of) {
  std::vector<StringId> paths;
  for (const CostRow& row : rows) paths.push_back(path_of(row));
  return {.heading = heading, .cells = path_labels(profile, paths, length)};
}

TextColumn source_column(const Profile& profile, const Rows& rows, NameLength length) {
  const bool has_lines = rows.front().line != kNoId;
  TextColumn column = path_column(profile, rows, has_lines ? "Line" : "File",
                                  has_lines ? length : NameLength::kFull,
                                  [](const CostRow& row) { return row.file; });
  for (std::size_t index = 0; has_lines && index < rows.size(); ++index) {
    if (rows[index].line != 0) column.cells[index] += format_text(":{}", rows[index].line);
  }
  return column;
}

TextColumn function_column(const Profile& profile, const Rows& rows, NameLength length,
                           const std::string& heading) {
  TextColumn column{.heading = heading, .cells = function_labels(profile, rows, length)};
  if (rows.front().depth != kNoId) column.margins = tree_guides(rows);
  return column;
}

TextColumn object_column(const Profile& profile, const Rows& rows, NameLength length) {
  const bool is_subject = rows.front().function == kNoId;
  TextColumn column =
      path_column(profile, rows, "Object", is_subject ? NameLength::kFull : length,
                  [&](const CostRow& row) { return profile.objects[row.object].path; });
  column.style = is_subject ? Style::kPlain : Style::kDim;
  column.is_optional = !is_subject;
  return column;
}

void add_process_columns(const Profile& profile, const Rows& rows, NameLength length,
                         std::vector<TextColumn>& columns) {
  constexpr std::size_t kLongestCommand = 100;
  const auto add = [&](const char* heading, Kind kind, auto cell) {
    columns.push_back(column_of(rows, heading, kind, cell));
  };
  add("PID", Kind::kNumber,
      [&](const CostRow& row) { return std::to_string(profile.processes[row.process].pid); });
  if (rows.front().thread != kNoId) {
    add("TID", Kind::kNumber,
        [&](const CostRow& row) { return std::to_string(profile.threads[row.thread].tid); });
    add("Thread", Kind::kText, [&](const CostRow& row) {
      return printable(profile.strings[profile.threads[row.thread].name]);
    });
  }
  add("Command", Kind::kText, [&](const CostRow& row) {
    const std::string command = printable(profile.strings[profile.processes[row.process].command]);
    return length == NameLength::kFull ? command : elide_middle(command, kLongestCommand);
  });
}

std::string extra_value_text(ExtraColumn::Kind kind, long double value) {
  const auto number = static_cast<double>(value);
  if (kind == ExtraColumn::Kind::kCount) return with_commas(static_cast<std::uint64_t>(value));
  if (kind == ExtraColumn::Kind::kRate) return format_text("{:.2f}%", 100 * number);
  return kind == ExtraColumn::Kind::kNanoseconds ? duration_text(number) : three_digits(number);
}

}  // namespace

std::vector<TextColumn> figure_columns(const Rows& rows, std::uint64_t total,
                                       bool inclusive_first) {
  std::vector<TextColumn> columns;
  using Figure = std::optional<std::uint64_t> CostRow::*;
  const auto add_number = [&](const char* heading, Figure figure) {
    columns.push_back(column_of(rows, heading, Kind::kNumber,
                                [&](const CostRow& row) { return with_commas(*(row.*figure)); }));
  };
  const auto add_cost = [&](const char* heading, const char* share_heading, Figure figure) {
    if (!(rows.front().*figure)) return;
    add_number(heading, figure);
    columns.back().is_optional = columns.size() > 1;  // Its share says nearly as much.
    columns.push_back(column_of(rows, share_heading, Kind::kNumber, [&](const CostRow& row) {
      return percent_of(*(row.*figure), total);
    }));
  };
  if (inclusive_first) add_cost("Inclusive", "Incl%", &CostRow::inclusive);
  add_cost("Self", "Self%", &CostRow::self);
  if (!inclusive_first) add_cost("Inclusive", "Incl%", &CostRow::inclusive);
  if (rows.front().calls) add_number("Calls", &CostRow::calls);
  columns[1].style = Style::kBold;
  return columns;
}

TextColumn extra_text_column(const ExtraColumn& extra) {
  TextColumn column{.heading = printable(extra.heading), .kind = Kind::kNumber, .cells = {}};
  for (const std::optional<long double>& value : extra.values) {
    std::string cell = value ? extra_value_text(extra.kind, *value) : "-";
    if (!extra.has_few_samples.empty()) {
      cell += value && extra.has_few_samples[column.cells.size()] ? '?' : ' ';
    }
    column.cells.push_back(std::move(cell));
  }
  if (!extra.has_few_samples.empty()) column.heading += ' ';
  return column;
}

std::vector<TextColumn> name_columns(const Profile& profile, const Rows& rows, NameLength length,
                                     const std::string& function_heading) {
  std::vector<TextColumn> columns;
  const CostRow& first = rows.front();
  if (first.cycle != kNoId) {
    columns.push_back(column_of(rows, "Cycle", Kind::kNumber,
                                [](const CostRow& row) { return std::to_string(row.cycle); }));
  }
  if (first.file != kNoId) columns.push_back(source_column(profile, rows, length));
  if (first.function != kNoId) {
    columns.push_back(function_column(profile, rows, length, function_heading));
  }
  const auto has_path = [](const Object& object) { return object.path != 0; };
  const bool shows_objects =
      first.function == kNoId || std::ranges::any_of(profile.objects, has_path);
  if (first.object != kNoId && shows_objects)
    columns.push_back(object_column(profile, rows, length));
  if (first.process != kNoId) add_process_columns(profile, rows, length, columns);
  return columns;
}

}  // namespace callscope
