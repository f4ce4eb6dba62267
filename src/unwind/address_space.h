#pragma once

#include <memory>
#include <vector>

#include "unwind/code_object.h"

namespace callscope {

struct CodeMapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::shared_ptr<CodeObject> object;  // Null for generated code.
};

// Where one process has code.
class AddressSpace {
 public:
  // Replaces whatever it overlaps, as mmap does.
  void add(CodeMapping mapping);

  // Null where there is no code. Valid until the next add().
  [[nodiscard]] const CodeMapping* find(std::uint64_t address) const {
    if (last_found_ < mappings_.size()) {
      const CodeMapping& last = mappings_[last_found_];
      if (address - last.start < last.end - last.start) return &last;
    }
    return search(address);
  }

  [[nodiscard]] const std::vector<CodeMapping>& mappings() const { return mappings_; }

 private:
  [[nodiscard]] const CodeMapping* search(std::uint64_t address) const;

  std::vector<CodeMapping> mappings_;  // Sorted, and none overlap.
  mutable std::size_t last_found_ = 0;
};

}  // namespace callscope
