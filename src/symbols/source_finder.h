#pragma once

#include <memory>
#include <optional>

#include "symbols/debug_file_finder.h"
#include "symbols/index_cache.h"
#include "symbols/source_map.h"

namespace callscope {

namespace dwarf {
class DwarfSourceMap;
}

// A binary's source positions in its own addresses, from its DWARF or from a cached index of it.
class SourceFinder : public SourceMap {
 public:
  // `holder` is the binary or its debug file. All four must outlive this.
  SourceFinder(const ElfFile& binary, const ElfFile& holder, DebugFileFinder& finder,
               Problems& problems);
  ~SourceFinder() override;

  // Loads or makes the cached index where that pays, and otherwise opens the DWARF.
  void prepare();
  std::uint64_t find(std::uint64_t address, std::vector<SourceFrame>& frames) override;
  // Makes the finder search for every file that the DWARF refers to.
  void find_all_files();

 private:
  dwarf::DwarfSourceMap& open_dwarf();
  [[nodiscard]] bool is_worth_caching() const;

  const ElfFile& holder_;
  std::string build_id_;
  std::uint64_t bias_;
  DebugFileFinder& finder_;
  Problems& problems_;
  std::unique_ptr<dwarf::DwarfSourceMap> dwarf_;
  std::optional<IndexCache::Entry> cache_entry_;
  std::unique_ptr<SourceMap> index_;
};

}  // namespace callscope
