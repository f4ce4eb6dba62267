#include "sample/kernel_symbols.h"

#include <elf.h>

#include <map>

#include "inspect/proc_files.h"
#include "symbols/address_ranges.h"
#include "symbols/elf_file.h"
#include "unwind/memory.h"

namespace callscope::sample {

KernelSymbols::KernelSymbols(std::string kallsyms) : text_(std::move(kallsyms)) {
  constexpr std::uint64_t kLongestLastFunction = 8192;
  for (std::string_view rest = text_; !rest.empty();) {
    std::string_view line = take_line(rest);
    const std::uint64_t start = take_number(line, 16);
    if (start == 0 || line.size() < 3 || std::string_view("tTwW").find(line[0]) == line.npos)
      continue;
    const std::size_t tab = std::min(line.find('\t'), line.size());
    symbols_.push_back(
        {start, 0, line.substr(2, tab - 2), line.substr(std::min(tab + 1, line.size()))});
  }
  sort_by_start(symbols_);
  // The list states no sizes, but leaves out no function either.
  std::map<std::string_view, std::uint64_t> bases;
  for (std::size_t index = 0; index < symbols_.size(); ++index) {
    Symbol& symbol = symbols_[index];
    const Symbol* next = index + 1 < symbols_.size() ? &symbols_[index + 1] : nullptr;
    symbol.base = bases.try_emplace(symbol.module, symbol.start).first->second;
    symbol.end = next == nullptr ? kEndOfAddresses : next->start;
    if (next == nullptr || next->module != symbol.module) {
      symbol.end = symbol.start + std::min(symbol.end - symbol.start, kLongestLastFunction);
    }
    if (symbol.name == "_etext" || symbol.name == "_einittext") symbol.end = symbol.start;
  }
}

const KernelSymbols::Symbol* KernelSymbols::find(std::uint64_t address) const {
  const Symbol* best = find_range(symbols_, address);
  if (best == nullptr) return nullptr;
  const auto underscores = [](const Symbol* symbol) { return symbol->name.find_first_not_of('_'); };
  for (const Symbol* alias = best; alias != symbols_.data() && (--alias)->start == best->start;) {
    if (underscores(alias) < underscores(best)) best = alias;
  }
  return best;
}

std::optional<std::uint64_t> KernelSymbols::address_of(std::string_view name) const {
  for (const Symbol& symbol : symbols_) {
    if (symbol.name == name) return symbol.start;
  }
  return std::nullopt;
}

const KernelSymbols& running_kernel_symbols() {
  static const KernelSymbols kSymbols(read_whole_file("/proc/kallsyms").value_or(""));
  return kSymbols;
}

std::string running_kernel_build_id() {
  const std::string notes = read_whole_file("/sys/kernel/notes").value_or("");
  return find_build_id(ByteReader(as_bytes(notes)));
}

}  // namespace callscope::sample
