#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "symbols/debug_search.h"
#include "symbols/elf_file.h"
#include "symbols/problems.h"

namespace callscope {

// Finds the files that hold one binary's debug data, proves that each belongs to it, and keeps a
// record of every place that it tried. Each search returns null if it finds nothing.
class DebugFileFinder {
 public:
  // Says why a candidate does not belong, or nothing if it does.
  using Objection = std::function<std::string(const ElfFile&)>;

  // `binary` and `problems` must outlive it.
  DebugFileFinder(const ElfFile& binary, DebugSearch search, Problems& problems);

  // By build id, .gnu_debuglink, debuginfod and MiniDebugInfo. Null too if the binary has DWARF.
  std::unique_ptr<ElfFile> find_debug_file();
  // The file with the DWARF that dwz moved out of `holder`.
  std::unique_ptr<ElfFile> find_supplement(const ElfFile& holder);
  // The .dwp file. Each unit in it carries an id, so whoever reads it tells what is stale.
  std::unique_ptr<ElfFile> find_package(const ElfFile& holder);
  std::unique_ptr<ElfFile> find_split_unit(std::string_view compile_directory,
                                           std::string_view name, const Objection& objection);

  [[nodiscard]] const std::vector<SearchStep>& steps() const { return steps_; }

 private:
  // One way to find a file.
  struct Method {
    std::string_view name;
    std::string_view proof;  // Why a candidate without objection is taken.
    Objection objection;
  };

  std::unique_ptr<ElfFile> try_paths(const Method& method, const std::vector<std::string>& paths);
  std::unique_ptr<ElfFile> try_candidate(const Method& method, const std::string& place,
                                         const std::function<MappedBytes()>& load);
  std::unique_ptr<ElfFile> by_build_id(const std::string& build_id);
  std::unique_ptr<ElfFile> by_debuginfod(const std::string& build_id);
  std::unique_ptr<ElfFile> by_debug_link();
  std::unique_ptr<ElfFile> by_mini_debug_info();
  // `name` beside the binary, and in each debug directory.
  [[nodiscard]] std::vector<std::string> places_for(std::string_view name) const;

  const ElfFile& binary_;
  DebugSearch search_;
  Problems& problems_;
  std::vector<SearchStep> steps_;
};

}  // namespace callscope
