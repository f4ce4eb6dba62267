#include "symbols/source_finder.h"

#include "symbols/code_layout.h"
#include "symbols/decompress.h"
#include "symbols/dwarf/dwarf_source_map.h"
#include "symbols/source_index.h"

namespace callscope {
namespace {

// Raise it whenever the index's layout or any answer from DWARF changes.
constexpr int kIndexVersion = 1;

}  // namespace

SourceFinder::SourceFinder(const ElfFile& binary, const ElfFile& holder, DebugFileFinder& finder,
                           Problems& problems)
    : holder_(holder),
      build_id_(binary.build_id()),
      bias_(debug_file_bias(binary, holder)),
      finder_(finder),
      problems_(problems) {}

SourceFinder::~SourceFinder() = default;

dwarf::DwarfSourceMap& SourceFinder::open_dwarf() {
  if (!dwarf_) dwarf_ = std::make_unique<dwarf::DwarfSourceMap>(holder_, finder_, problems_);
  return *dwarf_;
}

// Plain DWARF is read only where it is needed, but compressed DWARF must be inflated whole, on
// every run. Indexing a huge file would hold up the first run by seconds.
bool SourceFinder::is_worth_caching() const {
  constexpr std::size_t kLargestCompressed = std::size_t{24} << 20;
  const ElfSection* info = holder_.debug_section("info");
  return info != nullptr && is_compressed(*info) && info->bytes.size() <= kLargestCompressed &&
         !build_id_.empty() && !holder_.image().version().empty();
}

void SourceFinder::prepare() {
  if (dwarf_ || index_) return;
  const IndexCache cache(is_worth_caching() ? IndexCache::default_directory() : "");
  // The debug file is still found and checked on each run, so the cache can never hide a new one.
  const std::string stamp = format_text("{} {}", kIndexVersion, holder_.image().version());
  cache_entry_ = cache.load(build_id_, stamp);
  if (cache_entry_ && problems_.attempt(IndexCache::default_directory(), build_id_, [this] {
        index_ = std::make_unique<SourceIndex>(cache_entry_->contents);
      })) {
    return;
  }

  const std::size_t earlier_problems = problems_.count();
  dwarf::DwarfSourceMap& dwarf = open_dwarf();
  // Answers that lack a file, or rest on one that the stamp does not cover, could go stale.
  const auto is_final = [&] {
    return problems_.count() == earlier_problems && !dwarf.has_met_split_units();
  };
  if (!cache || !is_final()) return;
  const std::string index = build_source_index(dwarf);
  if (!index.empty() && is_final()) cache.store(build_id_, stamp, index);
}

std::uint64_t SourceFinder::find(std::uint64_t address, std::vector<SourceFrame>& frames) {
  const std::uint64_t debug_address = address - bias_;
  SourceMap& source = index_ ? *index_ : open_dwarf();
  const std::uint64_t length = source.find(debug_address, frames) - debug_address;
  return address + std::min(length, kEndOfAddresses - address);
}

void SourceFinder::find_all_files() { open_dwarf().find_all_split_units(); }

}  // namespace callscope
