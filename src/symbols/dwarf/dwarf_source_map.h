#pragma once

#include <memory>
#include <vector>

#include "symbols/debug_file_finder.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/dwarf/scope_tree.h"
#include "symbols/dwarf/split_units.h"
#include "symbols/dwarf/unit_ranges.h"
#include "symbols/source_map.h"

namespace callscope::dwarf {

// Answers from DWARF 2 to 5. It indexes a unit once, into sorted arrays, when an address first
// falls in it. Damage goes to `problems` and costs only the rest of the unit that it is in.
class DwarfSourceMap : public SourceMap {
 public:
  // All three must outlive it.
  DwarfSourceMap(const ElfFile& holder, DebugFileFinder& finder, Problems& problems);

  std::uint64_t find(std::uint64_t address, std::vector<SourceFrame>& frames) override;

  // Looks now for every .dwo file that find() might need.
  void find_all_split_units();
  // Whether an answer so far came from, or lacked, a .dwo or .dwp file.
  [[nodiscard]] bool has_met_split_units() const { return has_met_split_units_; }

 private:
  struct UnitIndex {
    LineTable lines;
    ScopeTree scopes;
    const Unit* scope_holder = nullptr;
  };

  std::unique_ptr<UnitList> open_supplement();
  UnitIndex& index_of(std::uint32_t unit_number);
  std::string_view name_of(Scope& scope, const Unit& holder);

  const ElfFile& holder_;
  Problems& problems_;
  SectionLoader loader_;
  LiveCode live_code_;
  std::unique_ptr<ElfFile> supplement_file_;
  std::unique_ptr<UnitList> supplement_;
  UnitList units_;
  SplitUnits split_units_;
  std::vector<UnitRange> unit_ranges_;
  std::vector<std::unique_ptr<UnitIndex>> indexes_;
  bool has_met_split_units_ = false;
};

}  // namespace callscope::dwarf
