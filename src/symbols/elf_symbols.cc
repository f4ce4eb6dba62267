#include "symbols/elf_symbols.h"

#include <elf.h>

#include <algorithm>

#include "symbols/code_layout.h"

namespace callscope {
namespace {

struct SymbolTable {
  const ElfFile* holder = nullptr;
  Bytes entries;
  Bytes names;
  Bytes versions;
  std::uint64_t bias = 0;
  bool is_full = false;
};

SymbolTable empty_table(const ElfFile& holder) {
  SymbolTable table;
  table.holder = &holder;
  return table;
}

std::size_t entry_size(const ElfFile& file) {
  return file.address_size() == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

Elf64_Sym read_entry(ByteReader& reader, unsigned address_size) {
  Elf64_Sym entry{};
  const auto read_extent = [&] {
    entry.st_value = reader.number(address_size);
    entry.st_size = reader.number(address_size);
  };
  entry.st_name = reader.u32();
  if (address_size == 4) read_extent();
  entry.st_info = reader.u8();
  entry.st_other = reader.u8();
  entry.st_shndx = reader.u16();
  if (address_size == 8) read_extent();
  return entry;
}

bool may_name_code(const Elf64_Sym& entry, const ElfFile& holder) {
  if (entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS) return false;
  const unsigned type = ELF64_ST_TYPE(entry.st_info);
  if (type == STT_FUNC || type == STT_GNU_IFUNC) return true;
  return type == STT_NOTYPE && entry.st_shndx < holder.sections().size() &&
         (holder.sections()[entry.st_shndx].flags & SHF_EXECINSTR) != 0;
}

// Mapping symbols ($x, $d), assembler labels, and the notes that annobin scatters through code.
bool is_marker(const ElfSymbol& symbol) {
  return symbol.name.empty() || symbol.name.starts_with(".L") ||
         (!symbol.is_function && (symbol.name[0] == '$' || symbol.name.starts_with(".annobin")));
}

// Turns a function symbol's value into the address of its code.
class CodeAddresses {
 public:
  explicit CodeAddresses(const ElfFile& binary)
      : binary_(binary),
        descriptors_(binary.machine() == EM_PPC64 ? binary.section_named(".opd") : nullptr) {}

  [[nodiscard]] std::uint64_t of(std::uint64_t value) const {
    if (binary_.machine() == EM_ARM) return value & ~std::uint64_t{1};  // Bit 0 marks Thumb.
    if (descriptors_ == nullptr || value - descriptors_->address >= descriptors_->size)
      return value;
    return binary_.reader(descriptors_->bytes).at(value - descriptors_->address).u64();
  }

 private:
  const ElfFile& binary_;
  const ElfSection* descriptors_;
};

void read_table(const ElfFile& binary, const SymbolTable& table, const SymbolFilter& filter,
                std::vector<ElfSymbol>& symbols) {
  constexpr std::uint16_t kHiddenVersion = 0x8000;
  const ElfFile& holder = *table.holder;
  const CodeAddresses code_addresses(binary);
  ByteReader entries = holder.reader(table.entries);
  ByteReader versions = holder.reader(table.versions);
  if (!filter) symbols.reserve(symbols.size() + table.entries.size() / entry_size(holder));
  std::uint32_t source_file = 0;
  while (!entries.at_end()) {
    const Elf64_Sym entry = read_entry(entries, holder.address_size());
    const bool is_hidden = !versions.at_end() && (versions.u16() & kHiddenVersion) != 0;
    if (ELF64_ST_TYPE(entry.st_info) == STT_FILE) ++source_file;
    if (!may_name_code(entry, holder)) continue;
    const bool is_function = ELF64_ST_TYPE(entry.st_info) != STT_NOTYPE;
    const std::uint64_t value = entry.st_value + table.bias;
    const std::uint64_t start = is_function ? code_addresses.of(value) : value;
    if (filter && !filter(start, entry.st_size)) continue;

    ElfSymbol symbol{.start = start,
                     .size = entry.st_size,
                     .name = string_at(table.names, entry.st_name),
                     .source_file = source_file,
                     .is_local = ELF64_ST_BIND(entry.st_info) == STB_LOCAL,
                     .is_function = is_function,
                     .is_old_version = is_hidden,
                     .in_full_table = table.is_full};
    if (const auto at = table.is_full ? symbol.name.find('@') : std::string_view::npos;
        at != std::string_view::npos) {
      symbol.is_old_version = !symbol.name.substr(at).starts_with("@@");
      symbol.name = symbol.name.substr(0, at);
    }
    if (!is_marker(symbol)) symbols.push_back(symbol);
  }
}

SymbolTable table_in_section(const ElfFile& holder, const ElfSection& section) {
  if (section.link >= holder.sections().size()) throw MalformedData("it has no string table");
  SymbolTable table = empty_table(holder);
  table.entries = section.bytes;
  table.names = holder.sections()[section.link].bytes;
  return table;
}

// Nothing states the count. The last symbol ends the chain of the highest bucket.
std::uint64_t count_in_gnu_hash(ByteReader hash, unsigned address_size) {
  const std::uint32_t bucket_count = hash.u32();
  const std::uint32_t first_hashed = hash.u32();
  const std::uint64_t filter_words = hash.u32();
  hash.skip(4 + filter_words * address_size);
  std::uint64_t last = 0;
  for (std::uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
    last = std::max<std::uint64_t>(last, hash.u32());
  }
  if (last < first_hashed) return first_hashed;
  hash.skip((last - first_hashed) * 4);
  while ((hash.u32() & 1U) == 0) ++last;
  return last + 1;
}

SymbolTable table_in_segment(const ElfFile& binary, const ElfSegment& dynamic) {
  SymbolTable table = empty_table(binary);
  std::uint64_t count = 0;
  ByteReader tags =
      binary.reader(clamp_bytes(binary.image().bytes(), dynamic.file_offset, dynamic.file_size));
  while (!tags.at_end()) {
    const std::uint64_t tag = tags.number(binary.address_size());
    const Bytes target = binary.loaded_from(tags.number(binary.address_size()));
    if (tag == DT_NULL) break;
    if (tag == DT_SYMTAB) table.entries = target;
    if (tag == DT_STRTAB) table.names = target;
    if (tag == DT_VERSYM) table.versions = target;
    if (tag == DT_HASH) count = binary.reader(target).at(4).u32();
    if (tag == DT_GNU_HASH) count = count_in_gnu_hash(binary.reader(target), binary.address_size());
  }
  table.entries = clamp_bytes(table.entries, 0, count * entry_size(binary));
  return table;
}

SymbolTable full_table(const ElfFile& binary, const ElfFile& holder) {
  const ElfSection* section = holder.section_of_type(SHT_SYMTAB);
  if (section == nullptr) return empty_table(holder);
  SymbolTable table = table_in_section(holder, *section);
  table.bias = debug_file_bias(binary, holder);
  table.is_full = true;
  return table;
}

SymbolTable dynamic_table(const ElfFile& binary) {
  if (const ElfSection* section = binary.section_of_type(SHT_DYNSYM)) {
    SymbolTable table = table_in_section(binary, *section);
    if (const ElfSection* versions = binary.section_of_type(SHT_GNU_versym))
      table.versions = versions->bytes;
    return table;
  }
  const ElfSegment* dynamic = binary.segment_of_type(PT_DYNAMIC);
  return dynamic != nullptr && binary.sections().empty() ? table_in_segment(binary, *dynamic)
                                                         : empty_table(binary);
}

}  // namespace

std::vector<ElfSymbol> read_symbols(const ElfFile& binary, const ElfFile* debug_file,
                                    Problems& problems, const SymbolFilter& filter) {
  const bool is_separate =
      debug_file != nullptr && debug_file->section_of_type(SHT_SYMTAB) != nullptr;
  const ElfFile& holder = is_separate ? *debug_file : binary;
  std::vector<ElfSymbol> symbols;
  problems.attempt(holder.path(), ".symtab",
                   [&] { read_table(binary, full_table(binary, holder), filter, symbols); });
  problems.attempt(binary.path(), ".dynsym",
                   [&] { read_table(binary, dynamic_table(binary), filter, symbols); });
  return symbols;
}

}  // namespace callscope
