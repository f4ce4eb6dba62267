#include "sample/kernel_symbols.h"

#include <elf.h>

#include <map>

#include "inspect/proc_files.h"
#include "support/text.h"
#include "support/whole_file.h"
#include "symbols/address_ranges.h"
#include "symbols/elf_file.h"
#include "symbols/index_cache.h"
#include "unwind/memory.h"

namespace callscope::sample {

constexpr const char* kKallsymsPath = "/proc/kallsyms";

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
    const bool continues = index > 0 && symbols_[index - 1].module == symbol.module;
    symbol.base = continues ? symbols_[index - 1].base
                            : bases.try_emplace(symbol.module, symbol.start).first->second;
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

RunningKernel::RunningKernel() {
  constexpr std::size_t kBytesBeforeCode = 32U << 10U;  // Only per-CPU variables come earlier.
  const std::string head = read_whole_file(kKallsymsPath, kBytesBeforeCode).value_or("");
  const KernelSymbols first(head.substr(0, head.rfind('\n') + 1));
  const KernelSymbols& known = first.symbols().empty() ? all_symbols() : first;
  if (known.symbols().empty()) return;
  start_ = known.symbols()[0].start;

  const IndexCache cache(IndexCache::default_directory());
  const std::string id = build_id();
  const std::string stamp = format_text("kallsyms from {}", known.symbols()[0].name);
  const bool may_cache = cache && !id.empty();
  if (const auto entry = may_cache ? cache.load(id, stamp) : std::nullopt) {
    own_.emplace(
        std::string(reinterpret_cast<const char*>(entry->contents.data()), entry->contents.size()));
    return;
  }
  std::string text;
  for (const KernelSymbols::Symbol& symbol : all_symbols().symbols()) {
    if (!symbol.module.empty() || symbol.name.starts_with("__pfx_")) continue;
    append_number(text, symbol.start - start_ + 1, 16);
    text.append(" t ").append(symbol.name) += '\n';
  }
  if (may_cache) cache.store(id, stamp, text);
  own_.emplace(std::move(text));
}

RunningKernel& RunningKernel::get() {
  static RunningKernel kernel;
  return kernel;
}

const KernelSymbols& RunningKernel::all_symbols() {
  std::call_once(has_read_all_,
                 [this] { all_.emplace(read_whole_file(kKallsymsPath).value_or("")); });
  return *all_;
}

std::optional<KernelSymbols::Symbol> RunningKernel::find(std::uint64_t address) {
  if (!shows_addresses()) return std::nullopt;
  const std::uint64_t shift = start_ - 1;
  if (const KernelSymbols::Symbol* own = own_->find(address - shift)) {
    return KernelSymbols::Symbol{own->start + shift, own->end + shift, own->name, {}, start_};
  }
  const KernelSymbols::Symbol* other = all_symbols().find(address);
  return other == nullptr ? std::nullopt : std::optional(*other);
}

std::optional<std::uint64_t> RunningKernel::address_of(std::string_view name) const {
  if (!shows_addresses()) return std::nullopt;
  const auto found = std::ranges::find(own_->symbols(), name, &KernelSymbols::Symbol::name);
  return found == own_->symbols().end() ? std::nullopt : std::optional(found->start + start_ - 1);
}

std::string RunningKernel::build_id() {
  const std::string notes = read_whole_file("/sys/kernel/notes").value_or("");
  return find_build_id(ByteReader(as_bytes(notes)));
}

}  // namespace callscope::sample
