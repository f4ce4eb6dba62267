#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>

namespace callscope {

inline std::optional<std::string_view> environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set any.
  if (value == nullptr) return std::nullopt;
  return value;
}

}  // namespace callscope
