// The sources and binaries that a profile names, as they are on this machine now.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "symbols/elf_file.h"
#include "symbols/object_file.h"

namespace callscope {

// Paths that start with `from` are now under `to`. Without `from`, any end of a path may be there.
struct PathMove {
  std::optional<std::string> from;
  std::string to;
};

class RecordedFiles {
 public:
  struct Source {
    std::string path;  // Empty if it was not found.
    std::vector<std::string_view> lines;
    std::int64_t modified = 0;
    MappedBytes bytes;
  };
  struct Binary {
    std::unique_ptr<ElfFile> elf;  // Null if it is missing or has changed.
    std::string problem;           // Why, as a sentence.
    bool has_changed = false;
    std::optional<std::int64_t> built_by;  // No source that is newer went into it.
  };

  // `recorded_by` is when the profile's file was written. Times are nanoseconds since 1970.
  RecordedFiles(const Profile& profile, std::vector<PathMove> moves,
                std::optional<std::int64_t> recorded_by)
      : profile_(profile), moves_(std::move(moves)), recorded_by_(recorded_by) {}

  const Source& source(StringId path);
  const Binary& binary(ObjectId object);
  // Of a binary that is there. Null if its symbols cannot be read.
  ObjectFile* symbols(ObjectId object);
  // Of a binary that is there. Empty if its symbols cannot be read.
  const CodeMap& code_map(ObjectId object);

 private:
  struct Found {
    std::string path;
    MappedBytes bytes;
    std::int64_t modified;
  };
  [[nodiscard]] std::optional<Found> find(std::string_view path) const;

  const Profile& profile_;
  std::vector<PathMove> moves_;
  std::optional<std::int64_t> recorded_by_;
  std::map<StringId, Source> sources_;
  std::map<ObjectId, Binary> binaries_;
  std::map<ObjectId, std::unique_ptr<ObjectFile>> symbols_;
};

}  // namespace callscope
