#pragma once

#include <optional>
#include <string>
#include <vector>

namespace callscope::compat {

struct AnnotateOptions {
  struct SortKey {
    std::string event;
    std::optional<double> threshold;
  };

  std::string profile;
  std::vector<std::string> sources;  // To annotate, whatever their cost.
  std::vector<std::string> include_directories;
  std::vector<std::string> shown_events;  // Empty for all, like `sort_keys`.
  std::vector<SortKey> sort_keys;
  double threshold = 99;
  unsigned context_lines = 8;
  bool shows_shares = true;
  bool annotates_automatically = true;
  bool is_inclusive = false;
  bool shows_callers = false;
  bool shows_callees = false;
};

// Empty after it has printed the help or the version. Throws Error.
std::optional<AnnotateOptions> parse_annotate_options(const std::vector<std::string>& arguments);

}  // namespace callscope::compat
