#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace callscope {

// A place in one function's source. The text lives as long as whatever gave the frame, and is
// empty where it is unknown.
struct SourceFrame {
  std::string_view function;  // Mangled, if the compiler recorded it so.
  std::string_view file;
  std::uint32_t line = 0;
  std::uint32_t discriminator = 0;  // Tells apart the blocks of one line.
};

// From addresses, as the debug data has them, to source.
class SourceMap {
 public:
  virtual ~SourceMap() = default;

  // Sets `frames` to the inline chain, from the innermost code out to the physical function, or
  // to nothing. Returns a higher address, up to which the answer stays the same.
  virtual std::uint64_t find(std::uint64_t address, std::vector<SourceFrame>& frames) = 0;
};

}  // namespace callscope
