#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace callscope::sample {

// The functions in the text of /proc/kallsyms.
class KernelSymbols {
 public:
  struct Symbol {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::string_view name;
    std::string_view module;  // Such as "[ext4]". Empty for the kernel itself.
    // The start of the kernel or module. Profiles count from there, which keeps the kernel's random
    // address a secret and lets those of several boots be compared.
    std::uint64_t base = 0;
  };

  explicit KernelSymbols(std::string kallsyms);
  KernelSymbols(const KernelSymbols&) = delete;
  KernelSymbols& operator=(const KernelSymbols&) = delete;

  // True too if the kernel hides its addresses.
  [[nodiscard]] bool empty() const { return symbols_.empty(); }
  [[nodiscard]] const Symbol* find(std::uint64_t address) const;
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const;

 private:
  std::string text_;
  std::vector<Symbol> symbols_;
};

// Read once, when first asked for.
const KernelSymbols& running_kernel_symbols();
std::string running_kernel_build_id();

}  // namespace callscope::sample
