#include "compat/cost_table.h"

#include <algorithm>
#include <filesystem>

#include "support/text.h"

namespace callscope::compat {
namespace {

constexpr std::size_t kShareWidth = sizeof " (12.34%)" - 1;

std::string share_text(std::uint64_t cost, std::uint64_t total) {
  const double percent =
      100 * static_cast<double>(cost) / static_cast<double>(std::max<std::uint64_t>(total, 1));
  return format_text(" ({:5.{}f}%)", percent, percent < 99.995 ? 2 : 1);
}

}  // namespace

void add_costs(Costs& sum, const Costs& more) {
  sum.resize(std::max(sum.size(), more.size()));
  for (std::size_t event = 0; event < more.size(); ++event) sum[event] += more[event];
}

void add_costs(Costs& sum, const CostColumns& columns, std::size_t row) {
  sum.resize(columns.size());
  for (std::size_t event = 0; event < columns.size(); ++event) sum[event] += columns[event][row];
}

std::string CostLayout::path_of(StringId file) const {
  static const std::string kHere = std::filesystem::current_path().string() + '/';
  const std::string_view path = profile.strings[file];
  return path.empty() ? "???" : printable(path.substr(path.starts_with(kHere) ? kHere.size() : 0));
}

std::string CostLayout::key_of(StringId file, FunctionId function) const {
  return path_of(file) + ':' + printable(profile.strings[profile.functions[function].name]);
}

void CostTable::add(const Costs& costs, std::string text) {
  Row& row = rows_.emplace_back(Row{{}, std::move(text)});
  for (const std::size_t event : layout_.events) {
    std::string& cell = row.cells.emplace_back(costs.empty() ? "." : with_commas(costs[event]));
    if (!layout_.shows_shares) continue;
    cell += costs.empty() || costs[event] == 0 ? std::string(kShareWidth, ' ')
                                               : share_text(costs[event], layout_.totals[event]);
  }
}

void CostTable::write(std::string_view title, std::string_view between, OutputFile& output) const {
  std::vector<std::size_t> widths;
  std::string heading;
  for (const std::size_t event : layout_.events) {
    const std::string name = printable(layout_.profile.events[event].name);
    std::size_t width = name.size();
    for (const Row& row : rows_) {
      if (!row.cells.empty()) width = std::max(width, row.cells[widths.size()].size());
    }
    widths.push_back(width);
    heading += format_text("{:<{}} ", name, width);
  }
  output.write(format_text("{}{}\n{}", heading, title, between));
  for (const Row& row : rows_) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      output.write(format_text("{:>{}} ", row.cells[column], widths[column]));
    }
    output.write(format_text("{}{}\n", row.cells.empty() ? "" : " ", row.text));
  }
}

}  // namespace callscope::compat
