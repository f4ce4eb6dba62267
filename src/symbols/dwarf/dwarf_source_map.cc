#include "symbols/dwarf/dwarf_source_map.h"

namespace callscope::dwarf {

DwarfSourceMap::DwarfSourceMap(const ElfFile& holder, DebugFileFinder& finder, Problems& problems)
    : holder_(holder),
      problems_(problems),
      loader_(problems),
      live_code_(holder),
      supplement_file_(finder.find_supplement(holder)),
      supplement_(open_supplement()),
      units_(loader_.load(holder), supplement_.get(), problems),
      split_units_(holder, finder, problems),
      unit_ranges_(find_unit_ranges(units_, live_code_, problems)),
      indexes_(units_.headers().size()) {}

std::unique_ptr<UnitList> DwarfSourceMap::open_supplement() {
  if (!supplement_file_) return nullptr;
  return std::make_unique<UnitList>(loader_.load(*supplement_file_), nullptr, problems_);
}

std::uint64_t DwarfSourceMap::find(std::uint64_t address, std::vector<SourceFrame>& frames) {
  frames.clear();
  std::uint64_t answer_end = kEndOfAddresses;
  const UnitRange* range = find_range(unit_ranges_, address, answer_end);
  if (range == nullptr) return answer_end;

  UnitIndex& index = index_of(range->unit);
  const LineRow* row = index.lines.find(address, answer_end);
  SourceFrame frame;
  if (row != nullptr) frame = {{}, index.lines.file_path(row->file), row->line, row->discriminator};
  Scope* scope = index.scopes.innermost(address, answer_end);
  if (scope == nullptr && row != nullptr) frames.push_back(frame);
  for (; scope != nullptr; scope = index.scopes.outer(*scope)) {
    frame.function = name_of(*scope, *index.scope_holder);
    frames.push_back(frame);
    if (scope->outer == Scope::kNone) break;
    frame = {{}, index.lines.file_path(scope->call_file), scope->call_line, 0};
  }
  return answer_end;
}

void DwarfSourceMap::find_all_split_units() {
  for (const UnitRange& range : unit_ranges_) {
    problems_.attempt(holder_.path(), ".debug_info", [&] {
      if (units_.unit(range.unit).root().split_name) index_of(range.unit);
    });
  }
}

DwarfSourceMap::UnitIndex& DwarfSourceMap::index_of(std::uint32_t unit_number) {
  if (indexes_[unit_number]) return *indexes_[unit_number];
  UnitIndex& index = *(indexes_[unit_number] = std::make_unique<UnitIndex>());
  problems_.attempt(holder_.path(), ".debug_info", [&] {
    const Unit& unit = units_.unit(unit_number);
    problems_.attempt(holder_.path(), ".debug_line", [&] { index.lines.read(unit, live_code_); });
    index.scope_holder = &unit;
    if (!unit.root().split_name) return;
    has_met_split_units_ = true;
    if (const Unit* split = split_units_.find(unit)) index.scope_holder = split;
  });
  if (const Unit* unit = index.scope_holder) {
    problems_.attempt(unit->sections().file->path(), ".debug_info",
                      [&] { index.scopes.read(*unit, live_code_); });
  }
  return index;
}

std::string_view DwarfSourceMap::name_of(Scope& scope, const Unit& holder) {
  if (!std::exchange(scope.has_name, true)) {
    problems_.attempt(holder.sections().file->path(), ".debug_info",
                      [&] { scope.name = holder.function_name(scope.entry_offset); });
  }
  return scope.name;
}

}  // namespace callscope::dwarf
