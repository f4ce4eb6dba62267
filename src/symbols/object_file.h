#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/file_descriptor.h"
#include "symbols/code_map.h"
#include "symbols/debug_search.h"
#include "symbols/source_map.h"

namespace callscope {

class ElfFile;

struct ExecutableSegment {
  std::uint64_t file_offset = 0;
  std::uint64_t address = 0;
  std::uint64_t file_size = 0;
};

// One executable or shared library with its debug data, wherever that is kept. All addresses are
// as they stand in the file. It stays usable after the file is deleted or replaced.
class ObjectFile {
 public:
  // These throw Error for anything but a linked ELF file. Lesser damage shows in take_problems().
  static std::unique_ptr<ObjectFile> open(FileDescriptor file, std::string path,
                                          const DebugSearch& search = {});
  static std::unique_ptr<ObjectFile> open(const std::string& path, const DebugSearch& search = {});
  // Copies `image`.
  static std::unique_ptr<ObjectFile> from_memory(std::span<const std::byte> image, std::string name,
                                                 const DebugSearch& search = {});
  ObjectFile(const ObjectFile&) = delete;
  ObjectFile& operator=(const ObjectFile&) = delete;
  ~ObjectFile();

  [[nodiscard]] const std::string& path() const;
  [[nodiscard]] const ElfFile& binary() const;
  [[nodiscard]] const ElfFile* debug_file() const;    // Null if none was found, or none is needed.
  [[nodiscard]] const std::string& build_id() const;  // Lower-case hex, or empty.
  [[nodiscard]] const std::vector<ExecutableSegment>& executable_segments() const;
  [[nodiscard]] unsigned address_size() const;
  [[nodiscard]] std::optional<std::uint64_t> section_address(std::string_view name) const;
  // Built on first use.
  [[nodiscard]] const CodeMap& code_map() const;
  // As the code map answers, but the first address seldom has to wait for it to be built.
  [[nodiscard]] std::optional<CodeFunction> function_at(std::uint64_t address) const;

  // Does the slow part of add_source_positions() early. One thread may run it while others use
  // the const members.
  void prepare_source_positions();

  // As SourceMap::find(), in the file's own addresses.
  std::uint64_t find_source(std::uint64_t address, std::vector<SourceFrame>& frames);

  // Completes the search for debug data, and lists each place that was tried.
  std::vector<SearchStep> explain_search();

  // What was wrong with its files since the last call, one sentence each.
  std::vector<std::string> take_problems();

 private:
  struct Parts;
  explicit ObjectFile(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace callscope
