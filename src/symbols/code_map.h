#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace callscope {

enum class CodeKind : std::uint8_t {
  kNamed,
  kNameless,  // Only .eh_frame knows its bounds.
  kStub,      // A whole PLT section.
};

struct CodeFunction {
  std::uint64_t entry = 0;
  CodeKind kind = CodeKind::kNamed;
  // The mangled symbol without its @version, or a stub's section. Lives as long as the ObjectFile.
  std::string_view name;
};

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint32_t function = 0;  // A .cold part has the function that it was split from.
};

// Which function owns each address of one ELF file, in the file's own addresses. Stripping leaves
// holes, and they stay holes: a borrowed name would bill a function for work that it never did.
struct CodeMap {
  std::vector<CodeRange> ranges;  // Sorted, and none overlap.
  std::vector<CodeFunction> functions;

  // Null in a hole, never a neighbour.
  [[nodiscard]] const CodeRange* find(std::uint64_t address) const;
};

}  // namespace callscope
