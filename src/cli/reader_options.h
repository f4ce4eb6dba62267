// Options that the commands which read profiles share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/option_parser.h"
#include "formats/load_profile.h"
#include "report/comparison.h"
#include "report/profile_view.h"
#include "report/recorded_files.h"
#include "report/text_table.h"

namespace callscope {

// "5" or "5%", up to 100. Throws UsageError.
double parse_percent(std::string_view text);

// --focus, --ignore, --exact-frames and --inlined.
void add_view_options(OptionParser& parser, ProfileView& view);

// Reads a profile and applies those options to it.
NamedProfile load_viewed(InputFile& input, Detail detail, const ProfileView& view);

void add_source_map_option(OptionParser& parser, std::vector<PathMove>& moves);

// -n, --all, --full-names and --json.
class TableOptions {
 public:
  // `row_names` are those of -n, and `what` is like "rows".
  void add_to(OptionParser& parser, const std::string& row_names, const std::string& what);

  // People get one screen unless they say otherwise. Programs get everything.
  [[nodiscard]] std::uint64_t most_rows(std::uint64_t on_a_screen) const;
  // Of standard output.
  [[nodiscard]] TextMedium medium() const;

  bool all = false;
  bool json = false;

 private:
  static constexpr std::uint64_t kNotGiven = UINT64_MAX;
  std::uint64_t rows_ = kNotGiven;
  bool full_names_ = false;
};

}  // namespace callscope
