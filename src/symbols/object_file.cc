#include "symbols/object_file.h"

#include <elf.h>

#include <atomic>
#include <cerrno>
#include <mutex>

#include "symbols/code_map_builder.h"
#include "symbols/debug_file_finder.h"
#include "symbols/source_finder.h"

namespace callscope {

struct ObjectFile::Parts {
  Parts(std::unique_ptr<ElfFile> file, const DebugSearch& search)
      : binary(std::move(file)), finder(*binary, search, problems) {}

  Problems problems;
  std::unique_ptr<ElfFile> binary;
  DebugFileFinder finder;
  std::unique_ptr<ElfFile> debug_file;
  std::vector<ExecutableSegment> executable_segments;

  std::once_flag code_map_built;
  CodeMap code_map;
  std::atomic_flag has_answered;

  std::mutex sources_mutex;  // Also guards the finder, which DWARF sends after more files.
  std::optional<SourceFinder> sources;
};

ObjectFile::ObjectFile(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {
  const ElfFile& binary = *parts_->binary;
  if (binary.type() != ET_EXEC && binary.type() != ET_DYN) {
    throw Error("{}: not an executable or shared library, so its code has no addresses", path());
  }
  if (!binary.damage().empty()) parts_->problems.add(binary.damage());
  for (const ElfSegment& segment : binary.segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    parts_->executable_segments.push_back(
        {segment.file_offset, segment.address, segment.file_size});
  }
  parts_->debug_file = parts_->finder.find_debug_file();
  parts_->sources.emplace(binary, parts_->debug_file ? *parts_->debug_file : binary, parts_->finder,
                          parts_->problems);
}

ObjectFile::~ObjectFile() = default;

std::unique_ptr<ObjectFile> ObjectFile::open(FileDescriptor file, std::string path,
                                             const DebugSearch& search) {
  MappedBytes image = MappedBytes::of_file(file, path);
  // A program may unload a plug-in and write the next over it, which a mapping would show.
  constexpr std::size_t kLargestCopied = std::size_t{1} << 20;
  if (image.bytes().size() <= kLargestCopied) image.detach_from_file();
  return std::unique_ptr<ObjectFile>(new ObjectFile(std::make_unique<Parts>(
      std::make_unique<ElfFile>(std::move(image), std::move(path)), search)));
}

std::unique_ptr<ObjectFile> ObjectFile::open(const std::string& path, const DebugSearch& search) {
  FileDescriptor file = open_for_mapping(path);
  if (!file) throw Error("{}: cannot open it: {}", path, describe_errno(errno));
  return open(std::move(file), path, search);
}

std::unique_ptr<ObjectFile> ObjectFile::from_memory(std::span<const std::byte> image,
                                                    std::string name, const DebugSearch& search) {
  return std::unique_ptr<ObjectFile>(
      new ObjectFile(std::make_unique<Parts>(ElfFile::copy_of(image, std::move(name)), search)));
}

const std::string& ObjectFile::path() const { return parts_->binary->path(); }

const ElfFile& ObjectFile::binary() const { return *parts_->binary; }

const ElfFile* ObjectFile::debug_file() const { return parts_->debug_file.get(); }

const std::string& ObjectFile::build_id() const { return parts_->binary->build_id(); }

const std::vector<ExecutableSegment>& ObjectFile::executable_segments() const {
  return parts_->executable_segments;
}

unsigned ObjectFile::address_size() const { return parts_->binary->address_size(); }

std::optional<std::uint64_t> ObjectFile::section_address(std::string_view name) const {
  const ElfSection* section = parts_->binary->section_named(name);
  return section == nullptr ? std::nullopt : std::optional(section->address);
}

const CodeMap& ObjectFile::code_map() const {
  std::call_once(parts_->code_map_built, [this] {
    parts_->code_map = build_code_map(*parts_->binary, parts_->debug_file.get(), parts_->problems);
  });
  return parts_->code_map;
}

std::optional<CodeFunction> ObjectFile::function_at(std::uint64_t address) const {
  if (!parts_->has_answered.test_and_set()) {
    const auto function =
        find_sized_function(*parts_->binary, parts_->debug_file.get(), parts_->problems, address);
    if (function) return function;
  }
  const CodeRange* range = code_map().find(address);
  return range == nullptr ? std::nullopt : std::optional(code_map().functions[range->function]);
}

void ObjectFile::prepare_source_positions() {
  const std::lock_guard lock(parts_->sources_mutex);
  parts_->sources->prepare();
}

std::uint64_t ObjectFile::find_source(std::uint64_t address, std::vector<SourceFrame>& frames) {
  const std::lock_guard lock(parts_->sources_mutex);
  return parts_->sources->find(address, frames);
}

std::vector<SearchStep> ObjectFile::explain_search() {
  const std::lock_guard lock(parts_->sources_mutex);
  parts_->sources->find_all_files();
  return parts_->finder.steps();
}

std::vector<std::string> ObjectFile::take_problems() { return parts_->problems.take_new(); }

}  // namespace callscope
