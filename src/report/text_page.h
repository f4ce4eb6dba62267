#pragma once

#include <string>

#include "analysis/cost_row.h"
#include "report/text_table.h"

namespace callscope {

// Where the text of a command goes. Every text must be printable.
struct TextPage {
  TextMedium medium;
  OutputFile& output;

  void write_line(const std::string& text = {}) const { output.write(text + '\n'); }
  void write_heading(const std::string& text) const;
  void write_aside(const std::string& text) const;
  void write_caveat(const std::string& text) const;
  // "... and 3 more functions. See more with -n N or --all."
  void write_left_out(const std::string& what) const;

  // Elided to one line, unless names are to be whole.
  [[nodiscard]] std::string fitted(const std::string& text) const;
};

// Such as "1,200 (3.4%)".
std::string cost_and_share(std::uint64_t cost, std::uint64_t total);

// What ran, the total and the caveats.
void write_summary(const Profile& profile, EventId event, const TextPage& page);

// A function's whole name, where it is defined, and its figures.
void write_function(const Profile& profile, const CostRow& row, std::uint64_t total,
                    const TextPage& page);

}  // namespace callscope
