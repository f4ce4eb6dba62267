#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "symbols/debug_file_finder.h"
#include "symbols/dwarf/unit.h"

namespace callscope::dwarf {

// One unit's share of the sections of a .dwp file, or nothing if it lacks the unit. Throws
// MalformedData.
std::optional<Sections> find_in_package(const Sections& package, std::uint64_t unit_id);

// With -gsplit-dwarf, the binary keeps lines and a skeleton of each unit. Functions and inlined
// calls stay in .dwo files, or in one .dwp package.
class SplitUnits {
 public:
  // `holder` has the skeletons. All three must outlive this.
  SplitUnits(const ElfFile& holder, DebugFileFinder& finder, Problems& problems)
      : holder_(holder), finder_(finder), problems_(problems), loader_(problems) {}

  // Null if no file has a unit with the skeleton's id. Throws MalformedData.
  const Unit* find(const Unit& skeleton);

 private:
  const Unit* find_packaged(const Unit& skeleton);
  const Unit* open_matching(const Sections& sections, const Unit& skeleton);

  const ElfFile& holder_;
  DebugFileFinder& finder_;
  Problems& problems_;
  SectionLoader loader_;
  bool has_sought_package_ = false;
  std::optional<Sections> package_;
  std::vector<std::unique_ptr<ElfFile>> files_;
  std::vector<std::unique_ptr<UnitList>> unit_lists_;
};

}  // namespace callscope::dwarf
