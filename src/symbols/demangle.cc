#include "symbols/demangle.h"

#include <cstdlib>
#include <memory>

#define HAVE_DECL_BASENAME 1  // Or libiberty declares its own, which clashes with glibc's.
#include <libiberty/demangle.h>

namespace callscope {

std::string demangle(std::string_view symbol) {
  std::string text(symbol);
  const bool is_d = symbol.starts_with("_D");
  if (!is_d && !symbol.starts_with("_Z") && !symbol.starts_with("_R")) return text;
  const int options = DMGL_PARAMS | DMGL_ANSI | (is_d ? DMGL_DLANG : DMGL_AUTO);
  const std::unique_ptr<char, decltype(&std::free)> demangled(cplus_demangle(text.c_str(), options),
                                                              &std::free);
  if (demangled != nullptr) text = demangled.get();
  return text;
}

}  // namespace callscope
