#pragma once

#include <cstdint>
#include <mutex>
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

  // Sorted. There are none if the kernel hides its addresses.
  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }
  [[nodiscard]] const Symbol* find(std::uint64_t address) const;

 private:
  std::string text_;
  std::vector<Symbol> symbols_;
};

// The kernel takes as long to print its symbols as we take for thousands of samples. So those of
// its own code are kept in the user's cache, and only code in a module makes it print them again.
class RunningKernel {
 public:
  // Made when it is first asked for. Any thread may use it.
  static RunningKernel& get();
  static std::string build_id();

  [[nodiscard]] bool shows_addresses() const { return start_ != 0; }
  std::optional<KernelSymbols::Symbol> find(std::uint64_t address);
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const;

 private:
  RunningKernel();
  const KernelSymbols& all_symbols();

  std::uint64_t start_ = 0;           // Of the kernel's own code.
  std::optional<KernelSymbols> own_;  // These count from one byte before that.
  std::optional<KernelSymbols> all_;
  std::once_flag has_read_all_;
};

}  // namespace callscope::sample
