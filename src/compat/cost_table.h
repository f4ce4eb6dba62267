// The columns of callgrind_annotate's listings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope::compat {

// By event. Empty where there is no cost to speak of.
using Costs = std::vector<std::uint64_t>;

void add_costs(Costs& sum, const Costs& more);
void add_costs(Costs& sum, const CostColumns& columns, std::size_t row);

inline constexpr std::string_view kRule =
    "--------------------------------------------------------------------------------\n";

struct CostLayout {
  const Profile& profile;
  std::vector<std::size_t> events;
  Costs totals;
  bool shows_shares;

  // "file:function", with the working directory left out of the file's path.
  [[nodiscard]] std::string key_of(StringId file, FunctionId function) const;
  [[nodiscard]] std::string path_of(StringId file) const;
};

class CostTable {
 public:
  explicit CostTable(const CostLayout& layout) : layout_(layout) {}

  void add(const Costs& costs, std::string text);
  void add_plain(std::string line) { rows_.push_back({{}, std::move(line)}); }
  // `title` follows the names of the events, and `between` comes before the first row.
  void write(std::string_view title, std::string_view between, OutputFile& output) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string text;
  };

  const CostLayout& layout_;
  std::vector<Row> rows_;
};

}  // namespace callscope::compat
