#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/file_descriptor.h"
#include "symbols/mapped_bytes.h"

namespace callscope {

// The user's folder of symbol indexes, one file per build id. It only ever saves time: whatever
// goes wrong with it, from a read-only home to a damaged file, is a miss and no error.
class IndexCache {
 public:
  struct Entry {
    MappedBytes mapping;
    Bytes contents;  // Aligned to 8.
  };

  // $XDG_CACHE_HOME/callscope/symbols, or the same under ~/.cache. Empty without a home.
  static std::string default_directory();

  // Makes the folder. One that is another user's, or that others can write, is not used.
  explicit IndexCache(std::string directory, std::uint64_t size_limit = std::uint64_t{256} << 20);

  explicit operator bool() const { return static_cast<bool>(folder_); }

  // `stamp` names all that the contents were made from. An entry with another stamp is stale.
  [[nodiscard]] std::optional<Entry> load(const std::string& key, std::string_view stamp) const;
  // Replaces the entry atomically, and evicts the least recently used ones past the limit.
  void store(const std::string& key, std::string_view stamp, std::string_view contents) const;

 private:
  void evict() const;

  std::string directory_;
  std::uint64_t size_limit_;
  FileDescriptor folder_;
};

}  // namespace callscope
