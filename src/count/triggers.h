#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/settings.h"

namespace callscope::count {

// Says which functions begin a region or cause a dump, by patterns for their demangled names.
class Triggers {
 public:
  // Only `*` and `?` are special. A lenient pattern may also leave out the parameters, template
  // arguments and clone suffix, as reports do.
  void add(std::string_view pattern, shared::Trigger trigger, bool is_lenient = false);

  [[nodiscard]] bool empty() const { return rules_.empty(); }
  [[nodiscard]] std::uint8_t of_function(const std::string& name) const;

 private:
  struct Rule {
    std::string glob;
    shared::Trigger trigger;
    bool is_lenient;
  };

  std::vector<Rule> rules_;
};

}  // namespace callscope::count
