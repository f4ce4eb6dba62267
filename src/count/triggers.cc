#include "count/triggers.h"

#include <fnmatch.h>

#include "symbols/demangle.h"

namespace callscope::count {
namespace {

std::string without_clone_suffix(std::string name) {
  for (const char* suffix : {".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm."}) {
    name.resize(std::min(name.size(), name.find(suffix)));
  }
  return name;
}

}  // namespace

void Triggers::add(std::string_view pattern, shared::Trigger trigger, bool is_lenient) {
  std::string glob;
  for (const char character : pattern) {
    if (character == '[' || character == '\\') glob += '\\';
    glob += character;
  }
  rules_.push_back({std::move(glob), trigger, is_lenient});
}

std::uint8_t Triggers::of_function(const std::string& name) const {
  std::uint8_t triggers = 0;
  for (const Rule& rule : rules_) {
    const auto matches = [&](const std::string& text) {
      return fnmatch(rule.glob.c_str(), text.c_str(), 0) == 0;
    };
    if (matches(name) || (rule.is_lenient && matches(without_clone_suffix(short_name(name))))) {
      triggers |= rule.trigger;
    }
  }
  return triggers;
}

}  // namespace callscope::count
