#include "count/object_registry.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <filesystem>
#include <optional>

#include "count/thread_record.h"
#include "support/background.h"
#include "support/error.h"
#include "symbols/profile_naming.h"

namespace callscope::count {
namespace {

constexpr std::string_view kDeletedMark = " (deleted)";

// The thread's descriptor is the file for certain, but a process may forbid looking at those.
FileDescriptor open_mapped_file(const shared::Request& request, int tid, struct stat& status) {
  for (const std::string& path :
       {format_text("/proc/{}/fd/{}", tid, request.descriptor), text_of(request.text)}) {
    if (stat(path.c_str(), &status) == 0 && status.st_dev == request.device &&
        status.st_ino == request.inode) {
      if (FileDescriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)}) return file;
    }
  }
  status = {};
  return {};
}

shared::CodeKind kind_of(const CodeFunction& function) {
  const bool is_thunk = function.name.starts_with("__x86_indirect_thunk") ||
                        function.name.starts_with("__x86_return_thunk") ||
                        function.name.starts_with("__llvm_retpoline_");
  if (is_thunk || function.kind == CodeKind::kStub) return shared::CodeKind::kStub;
  return function.kind == CodeKind::kNamed ? shared::CodeKind::kNamed : shared::CodeKind::kNameless;
}

// A mapping's file offset is not its address, and two segments may share a page.
std::optional<std::uint64_t> start_address(const ObjectFile& file, const shared::Request& request) {
  for (const ExecutableSegment& segment : file.executable_segments()) {
    if (segment.file_offset < request.file_offset + request.length &&
        request.file_offset < segment.file_offset + segment.file_size) {
      return segment.address - segment.file_offset + request.file_offset;
    }
  }
  return std::nullopt;
}

}  // namespace

void ObjectRegistry::start_reading_libc() {
  Dl_info library{};
  if (dladdr(gnu_get_libc_version(), &library) == 0) return;
  std::error_code ignored;
  const std::string path = std::filesystem::canonical(library.dli_fname, ignored);
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return;
  libc_ = {{status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, path};
  libc_file_ = in_background_if(true, [this, path, file = std::move(file)]() mutable {
    std::unique_ptr<ObjectFile> object = ObjectFile::open(std::move(file), path, search_);
    static_cast<void>(object->code_map());
    return object;
  });
}

shared::ObjectDescription ObjectRegistry::describe(const shared::Request& request, int tid) {
  constexpr shared::ObjectDescription kGenerated{shared::kGeneratedObject, 0, 0, 0, 0};
  const bool is_vdso = request.kind == shared::RequestKind::kDescribeVdso;
  const std::uint32_t object = is_vdso ? find_or_open_vdso() : find_or_open(request, tid);
  if (object == shared::kGeneratedObject) return kGenerated;
  const Entry& entry = (*this)[object];
  shared::ObjectDescription description = entry.description;
  const auto start =
      entry.file == nullptr ? request.file_offset : start_address(*entry.file, request);
  if (!start) return kGenerated;
  description.start_address = *start;
  return description;
}

std::uint32_t ObjectRegistry::find_or_open(const shared::Request& request, int tid) {
  struct stat status {};
  FileDescriptor file = open_mapped_file(request, tid, status);
  const auto [known, is_new] = by_identity_.emplace(
      Identity{request.device, request.inode, status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
      shared::kGeneratedObject);
  if (!is_new) return known->second;
  std::string path = text_of(request.text);
  if (path.ends_with(kDeletedMark)) path.resize(path.size() - kDeletedMark.size());
  if (!file) return known->second = add(path, nullptr);
  try {
    known->second = add(path, libc_ == std::pair(known->first, path)
                                  ? libc_file_.get()
                                  : ObjectFile::open(std::move(file), path, search_));
  } catch (const Error&) {
    // It is not ELF, so whatever runs in it was generated.
  }
  return known->second;
}

// Every 64-bit process has the same one as the collector.
std::uint32_t ObjectRegistry::find_or_open_vdso() {
  const auto [known, is_new] = by_identity_.emplace(Identity{}, 0);
  if (!is_new) return known->second;
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  const std::span image(reinterpret_cast<const std::byte*>(header),
                        header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
  return known->second = add("[vdso]", ObjectFile::from_memory(image, "[vdso]", search_));
}

std::uint32_t ObjectRegistry::add(std::string path, std::unique_ptr<ObjectFile> file) {
  shared::ObjectDescription description{size(), 0, ranges_used_, 0, 0};
  if (file != nullptr) {
    const CodeMap& map = file->code_map();
    if (map.ranges.size() > shared::kMaxCodeRanges - ranges_used_) {
      throw std::length_error("the programs have more functions than can be counted");
    }
    for (const CodeRange& range : map.ranges) {
      const CodeFunction& function = map.functions[range.function];
      const bool may_trigger = !triggers_.empty() && kind_of(function) != shared::CodeKind::kStub;
      const std::uint8_t triggers =
          may_trigger ? triggers_.of_function(function_name(*file, function)) : 0;
      session_.code_ranges[ranges_used_++] = {range.start,    range.end,         function.entry,
                                              range.function, kind_of(function), triggers};
    }
    description.function_count = map.functions.size();
    description.range_count = map.ranges.size();
  }
  const std::lock_guard lock(mutex_);
  entries_.push_back({std::move(path), std::move(file), description});
  return description.object;
}

std::uint32_t ObjectRegistry::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

const ObjectRegistry::Entry& ObjectRegistry::operator[](std::uint32_t object) const {
  const std::lock_guard lock(mutex_);
  return entries_[object];
}

}  // namespace callscope::count
