// One libFuzzer target for each parser of the symbolizer. FUZZ_TARGET names the one to build.
#include <elf.h>

#include "symbols/addr2line.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/dwarf/scope_tree.h"
#include "symbols/dwarf/split_units.h"
#include "symbols/dwarf/unit_ranges.h"
#include "symbols/jit_names.h"
#include "symbols/source_index.h"

namespace callscope {
namespace {

constexpr int kMostAnswers = 2000;

// Asks about each stretch of addresses in turn. A stretch that does not advance would hang users.
template <typename Find>
void walk_addresses(Find find) {
  std::uint64_t address = 0;
  for (int answer = 0; answer < kMostAnswers && address != kEndOfAddresses; ++answer) {
    const std::uint64_t end = find(address);
    if (end <= address) __builtin_trap();
    address = end;
  }
}

// A little-endian file that is nothing but one huge executable segment.
const ElfFile& blank_elf_file() {
  struct Image {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
  };
  static const std::unique_ptr<ElfFile> kFile = [] {
    Image image{};
    std::memcpy(image.header.e_ident, "\177ELF\2\1\1", 7);
    image.header.e_phoff = sizeof image.header;
    image.header.e_phnum = 1;
    image.segment = {PT_LOAD, PF_X, 0, 1, 1, std::uint64_t{1} << 40U, 0, 0};
    return ElfFile::copy_of(std::as_bytes(std::span(&image, 1)), "input");
  }();
  return *kFile;
}

// The input is sections, each followed by a separator, so that mutations can change their sizes.
dwarf::Sections split_into_sections(Bytes input) {
  constexpr std::string_view kSeparator = "\nNEXT\n";
  dwarf::Sections s;
  s.file = &blank_elf_file();
  for (Bytes* section : {&s.info, &s.abbrev, &s.line, &s.str, &s.line_str, &s.str_offsets, &s.addr,
                         &s.ranges, &s.rnglists, &s.aranges}) {
    const std::string_view text(reinterpret_cast<const char*>(input.data()), input.size());
    *section = input.first(std::min(text.find(kSeparator), input.size()));
    input = clamp_bytes(input, section->size() + kSeparator.size(), input.size());
  }
  return s;
}

template <typename Visit>
void for_each_unit(Bytes input, Visit visit) {
  Problems problems;
  dwarf::UnitList units(split_into_sections(input), nullptr, problems);
  const dwarf::LiveCode live_code(blank_elf_file());
  for (const dwarf::UnitRange& range : dwarf::find_unit_ranges(units, live_code, problems)) {
    problems.attempt("", "", [&] { visit(units.unit(range.unit), live_code); });
  }
}

}  // namespace

// Headers, notes, links, symbols, .eh_frame and compressed sections, and all the rest behind them.
void fuzz_elf(Bytes input) {
  DebugSearch search;
  search.may_download = false;
  const std::unique_ptr<ObjectFile> file = ObjectFile::from_memory(input, "input", search);
  std::uint64_t end = 0;
  for (const CodeRange& range : file->code_map().ranges) {
    if (range.start < end || range.end <= range.start) __builtin_trap();
    if (range.function >= file->code_map().functions.size()) __builtin_trap();
    end = range.end;
  }
  Addr2line addr2line(*file, {.functions = true, .inlines = true});
  std::vector<SourceFrame> frames;
  std::string output;
  walk_addresses([&](std::uint64_t address) {
    addr2line.answer(format_text("{:x}", address), output);
    return file->find_source(address, frames);
  });
}

// Units, abbreviations, entries, range lists and .debug_aranges.
void fuzz_dwarf_entries(Bytes input) {
  for_each_unit(input, [](const dwarf::Unit& unit, const dwarf::LiveCode& live_code) {
    dwarf::ScopeTree scopes;
    scopes.read(unit, live_code);
    walk_addresses([&](std::uint64_t address) {
      std::uint64_t end = kEndOfAddresses;
      for (auto* scope = scopes.innermost(address, end); scope != nullptr;
           scope = scopes.outer(*scope)) {
        scope->name = unit.function_name(scope->entry_offset);
      }
      return end;
    });
  });
}

void fuzz_dwarf_lines(Bytes input) {
  for_each_unit(input, [](const dwarf::Unit& unit, const dwarf::LiveCode& live_code) {
    dwarf::LineTable lines;
    lines.read(unit, live_code);
    walk_addresses([&](std::uint64_t address) {
      std::uint64_t end = kEndOfAddresses;
      if (const dwarf::LineRow* row = lines.find(address, end)) lines.file_path(row->file);
      return end;
    });
  });
}

void fuzz_dwarf_package(Bytes input) {
  dwarf::Sections package = split_into_sections(input);
  package.cu_index = package.info;
  dwarf::find_in_package(package, 0);
}

void fuzz_source_index(Bytes input) {
  SourceIndex index(input);
  std::vector<SourceFrame> frames;
  std::uint64_t address = 0;
  for (int answer = 0; answer < 100; ++answer) address = index.find(address, frames);
}

void fuzz_jit_names(Bytes input) {
  const std::string_view text(reinterpret_cast<const char*>(input.data()), input.size());
  JitNames names;
  names.add_perf_map(text);
  names.add_jitdump(text);
  const JitNames::Symbol* found = names.find(0x1000, 1);
  if (found != nullptr && (found->start > 0x1000 || found->end <= 0x1000)) __builtin_trap();
}

void fuzz_short_name(Bytes input) {
  short_name({reinterpret_cast<const char*>(input.data()), input.size()});
}

}  // namespace callscope

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  try {
    callscope::FUZZ_TARGET({data, size});
  } catch (const callscope::Error&) {
    return 0;  // Refusing is fine.
  }
  return 0;
}
