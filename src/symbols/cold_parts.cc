#include "symbols/cold_parts.h"

#include <absl/container/flat_hash_map.h>
#include <elf.h>

#include "symbols/address_ranges.h"

namespace callscope {
namespace {

constexpr std::string_view kColdSuffix = ".cold";

// By function: the one that it is a part of, or kNoFunction.
using Parents = std::vector<std::uint32_t>;

// Static functions of several files can share a name. A part belongs to the one in its own file,
// or else to the one that is not static. Where that leaves a doubt, the unwind tables decide.
std::uint32_t choose_parent(const ElfSymbol& part, const std::vector<std::uint32_t>& namesakes,
                            const std::vector<ElfSymbol>& symbols, const FunctionOrigins& origins) {
  const auto only_match = [&](auto matches) {
    std::uint32_t found = kNoFunction;
    for (const std::uint32_t index : namesakes) {
      if (!matches(symbols[index])) continue;
      if (found != kNoFunction && found != origins.of_symbol[index]) return kNoFunction;
      found = origins.of_symbol[index];
    }
    return found;
  };
  const auto in_same_file = [&part](const ElfSymbol& symbol) {
    return symbol.is_local && symbol.source_file == part.source_file;
  };
  for (const std::uint32_t index : namesakes) {
    if (in_same_file(symbols[index])) return only_match(in_same_file);
  }
  const std::uint32_t global = only_match([](const ElfSymbol& symbol) { return !symbol.is_local; });
  return global != kNoFunction ? global : only_match([](const ElfSymbol&) { return true; });
}

void find_parents_by_name(const std::vector<ElfSymbol>& symbols, const FunctionOrigins& origins,
                          Parents& parents) {
  const auto parent_name = [](const ElfSymbol& part) {
    return part.name.substr(0, part.name.size() - kColdSuffix.size());
  };
  std::vector<std::uint32_t> parts;
  absl::flat_hash_map<std::string_view, std::vector<std::uint32_t>> namesakes;
  for (std::uint32_t index = 0; index < symbols.size(); ++index) {
    const ElfSymbol& symbol = symbols[index];
    if (symbol.is_local && symbol.name.ends_with(kColdSuffix) &&
        origins.of_symbol[index] != kNoFunction) {
      parts.push_back(index);
      namesakes.try_emplace(parent_name(symbol));
    }
  }
  if (parts.empty()) return;
  for (std::uint32_t index = 0; index < symbols.size(); ++index) {
    const auto found = namesakes.find(symbols[index].name);
    if (found != namesakes.end() && origins.of_symbol[index] != kNoFunction) {
      found->second.push_back(index);
    }
  }
  for (const std::uint32_t index : parts) {
    parents[origins.of_symbol[index]] =
        choose_parent(symbols[index], namesakes[parent_name(symbols[index])], symbols, origins);
  }
}

// Searches for the bytes of "jcc rel32" and "jmp rel32" without decoding. Other bytes would also
// have to spell a distance that hits a part, which is very unlikely.
template <typename Visit>
void for_each_jump(const ElfFile& binary, const UnwindEntry& from, Visit visit) {
  if (binary.machine() != EM_X86_64 && binary.machine() != EM_386) return;
  constexpr std::size_t kJumpSize = 5;  // From the last byte of the opcode.
  const Bytes code = clamp_bytes(binary.loaded_from(from.start), 0, from.end - from.start);
  std::uint8_t previous = 0;
  for (std::size_t offset = 0; offset + kJumpSize <= code.size(); ++offset) {
    ByteReader jump(code.subspan(offset, kJumpSize));
    const std::uint8_t opcode = jump.u8();
    const bool is_conditional = std::exchange(previous, opcode) == 0x0f && (opcode & 0xf0U) == 0x80;
    if (!is_conditional && opcode != 0xe9) continue;
    visit(from.start + offset + kJumpSize + static_cast<std::int32_t>(jump.u32()), is_conditional);
  }
}

// A plain jump to code without a frame may be a tail call, so it does not count.
bool branches_into(const ElfFile& binary, const UnwindEntry& from, const UnwindEntry& to) {
  bool found = false;
  for_each_jump(binary, from, [&](std::uint64_t target, bool is_conditional) {
    found |= target >= to.start && target < to.end && (is_conditional || to.starts_inside_frame);
  });
  return found;
}

// A compiler writes a part's unwind entry right after its parent's. The next function's entry
// would stand there too, but its code follows closely and is entered by calls.
bool looks_like_part_of(const ElfFile& binary, const UnwindEntry& part, const UnwindEntry& parent) {
  if (part.start < parent.start) {
    return part.starts_inside_frame || branches_into(binary, parent, part);
  }
  // Only lld puts cold code after the rest. Assembly can look the same, so demand both signs.
  return part.starts_inside_frame && branches_into(binary, parent, part);
}

void guess_parents(const ElfFile& binary, const std::vector<UnwindEntry>& entries,
                   const FunctionOrigins& origins, const CodeMap& map, Parents& parents) {
  for (std::size_t index = 1; index < entries.size(); ++index) {
    const std::uint32_t part = origins.of_unwind_entry[index];
    const std::uint32_t parent = origins.of_unwind_entry[index - 1];
    if (part == kNoFunction || parent == kNoFunction) continue;
    if (parents[part] != kNoFunction || parents[parent] != kNoFunction) continue;
    if (!entries[index].starts_inside_frame && entries[index].start > entries[index - 1].start)
      continue;
    if (may_be_cold_part(map.functions[part]) &&
        looks_like_part_of(binary, entries[index], entries[index - 1])) {
      parents[part] = parent;
    }
  }
}

// A part that has no parent yet.
struct Orphan {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint32_t function = 0;
};

// mold reorders unwind entries, so neighbours there mean nothing. What is left is to find the one
// function that branches into each part. That reads all the code, so it is done only where
// neighbours have clearly failed.
void search_for_parents(const ElfFile& binary, const std::vector<UnwindEntry>& entries,
                        const FunctionOrigins& origins, const CodeMap& map, Parents& parents) {
  std::vector<Orphan> orphans;
  std::size_t joined = 0;
  bool has_proven_orphan = false;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const std::uint32_t part = origins.of_unwind_entry[index];
    if (part == kNoFunction || !entries[index].starts_inside_frame) continue;
    if (parents[part] != kNoFunction) {
      ++joined;
    } else if (may_be_cold_part(map.functions[part])) {
      orphans.push_back({entries[index].start, entries[index].end, part});
      has_proven_orphan |= map.functions[part].name.ends_with(kColdSuffix);
    }
  }
  if (orphans.size() <= joined && !has_proven_orphan) return;

  orphans = cut_overlaps(std::move(orphans));
  std::vector<std::uint32_t> shared;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const std::uint32_t function = origins.of_unwind_entry[index];
    if (function == kNoFunction || entries[index].starts_inside_frame) continue;
    for_each_jump(binary, entries[index], [&](std::uint64_t target, bool /*is_conditional*/) {
      if (target >= entries[index].start && target < entries[index].end) return;
      const Orphan* orphan = find_range(orphans, target);
      if (orphan == nullptr) return;
      const std::uint32_t earlier = std::exchange(parents[orphan->function], function);
      if (earlier != kNoFunction && earlier != function) shared.push_back(orphan->function);
    });
  }
  for (const std::uint32_t function : shared) parents[function] = kNoFunction;
}

void drop_parts(const Parents& parents, CodeMap& map) {
  // A part of a part comes only from a corrupt file, and stays a function.
  const auto owner = [&parents](std::uint32_t function) {
    const std::uint32_t parent = parents[function];
    return parent != kNoFunction && parents[parent] == kNoFunction ? parent : function;
  };
  std::vector<std::uint32_t> new_index(parents.size());
  std::uint32_t kept = 0;
  for (std::uint32_t function = 0; function < parents.size(); ++function) {
    if (owner(function) != function) continue;
    new_index[function] = kept;
    map.functions[kept++] = map.functions[function];
  }
  map.functions.resize(kept);
  for (CodeRange& range : map.ranges) range.function = new_index[owner(range.function)];
}

}  // namespace

// "f.cold.1" is a part if gcc 8 made it, and a function that f calls if clang did.
bool may_be_cold_part(const CodeFunction& function) {
  return function.kind == CodeKind::kNameless ||
         function.name.find(kColdSuffix) != std::string_view::npos;
}

void join_cold_parts(const ElfFile& binary, const std::vector<ElfSymbol>& symbols,
                     const std::vector<UnwindEntry>& unwind_entries, const FunctionOrigins& origins,
                     CodeMap& map) {
  Parents parents(map.functions.size(), kNoFunction);
  find_parents_by_name(symbols, origins, parents);
  guess_parents(binary, unwind_entries, origins, map, parents);
  search_for_parents(binary, unwind_entries, origins, map, parents);
  drop_parts(parents, map);
}

}  // namespace callscope
