#include "inspect/core_objects.h"

#include <elf.h>

#include <set>

#include "inspect/live_objects.h"
#include "inspect/loaded_image.h"

namespace callscope {
namespace {

std::uint64_t header_address_of(const ElfFile& binary) {
  const ElfSegment* first = binary.segment_of_type(PT_LOAD);
  return first == nullptr ? 0 : first->address - first->file_offset;
}

class CoreObjectFinder {
 public:
  CoreObjectFinder(const std::shared_ptr<CoreFile>& core, const std::string& executable,
                   const DebugSearch& search, std::vector<std::string>& warnings)
      : core_(core), executable_(executable), search_(search), warnings_(warnings) {}

  AddressSpace find() && {
    for (const CoreFile::Segment& segment : core_->segments()) {
      if (segment.is_executable) space_.add({segment.start, segment.end, 0, nullptr});
    }
    if (core_->mapped_files().empty()) {
      add_linked_objects();
    } else {
      add_mapped_files();
    }
    add_vdso();
    return std::move(space_);
  }

 private:
  [[nodiscard]] std::string on_this_host(const std::string& path) const {
    const std::string in_sysroot = search_.sysroot + path;
    return access(in_sysroot.c_str(), F_OK) == 0 ? in_sysroot : path;
  }

  // `header` is where the start of the file was mapped.
  std::shared_ptr<CodeObject> make_object(const std::string& path, std::uint64_t header) {
    const std::string build_id = loaded_build_id(*core_, header);
    return std::make_shared<CodeObject>(path, build_id, [=, core = core_, search = search_] {
      std::exception_ptr failure;
      std::unique_ptr<ObjectFile> file;
      try {
        file = ObjectFile::open(path, search);
        if (build_id.empty() || file->build_id() == build_id) return file;
      } catch (const Error&) {
        failure = std::current_exception();
      }
      try {
        return open_loaded_image(*core, header, path, search);  // Some cores hold all code.
      } catch (const Error&) {
        if (failure) std::rethrow_exception(failure);
        return file;  // CodeObject refuses it, and says why.
      }
    });
  }

  // A core need not hold the page with the build id, but it always tells where the program starts.
  std::shared_ptr<CodeObject> checked_executable(const std::string& path, std::uint64_t header) {
    const std::string build_id = loaded_build_id(*core_, header);
    auto object = std::make_shared<CodeObject>(
        path, build_id, [=, search = search_] { return ObjectFile::open(path, search); });
    if (object->file() == nullptr)
      throw Error("{}. Name the right one with -e.", object->problem());
    const ElfFile& binary = object->file()->binary();
    const std::uint64_t entry = core_->auxiliary(AT_ENTRY);
    if (binary.machine() != core_->architecture().elf_machine ||
        (entry != 0 && (binary.entry() - header_address_of(binary) != entry - header ||
                        binary.segments().size() != core_->auxiliary(AT_PHNUM)))) {
      throw Error(
          "{} is not the file that ran: its layout differs from that in {}. Name the right one "
          "with -e.",
          path, core_->path());
    }
    return object;
  }

  void add_mapped_files() {
    struct Loaded {
      std::uint64_t header = 0;
      std::shared_ptr<CodeObject> object;
    };
    const MemoryMapping* program = find_range(core_->mapped_files(), core_->auxiliary(AT_ENTRY));
    std::map<std::string, Loaded> by_path;
    for (const MemoryMapping& mapping : core_->mapped_files()) {
      if (!is_file_path(mapping.path)) continue;
      Loaded& loaded = by_path[mapping.path];
      // lld maps the first page of a small file for each segment.
      if (loaded.header == 0 || (mapping.file_offset == 0 && mapping.start != previous_end_)) {
        loaded = {mapping.start - mapping.file_offset, nullptr};
      }
      previous_end_ = mapping.end;
      // gcore leaves out whole segments, so only the binary tells which of those are code.
      const CoreFile::Segment* segment = find_range(core_->segments(), mapping.start);
      if (segment != nullptr && !segment->is_executable) continue;
      if (&mapping == program && !executable_.empty()) {
        loaded.object = checked_executable(executable_, loaded.header);
      } else if (!loaded.object) {
        const std::string path(without_deleted_mark(mapping.path));
        loaded.object = make_object(on_this_host(path), loaded.header);
      }
      space_.add({mapping.start, mapping.end, mapping.file_offset, loaded.object});
    }
  }

  void add_segments(const std::shared_ptr<CodeObject>& object, std::uint64_t bias) {
    for (const ExecutableSegment& segment : object->file()->executable_segments()) {
      const std::uint64_t start = bias + segment.address;
      space_.add({start, start + segment.file_size, segment.file_offset, object});
    }
  }

  void add_linked_objects() {
    constexpr std::uint64_t kPageMask = 0xfff;
    const std::uint64_t header = core_->auxiliary(AT_PHDR) & ~kPageMask;
    std::shared_ptr<CodeObject> program;
    try {
      const std::string started_as = core_->read_string(core_->auxiliary(AT_EXECFN));
      if (executable_.empty() && started_as.empty()) {
        throw Error("{} does not name its program. Name it with -e.", core_->path());
      }
      program =
          checked_executable(executable_.empty() ? on_this_host(started_as) : executable_, header);
    } catch (const Error& error) {
      if (!executable_.empty()) throw;
      warnings_.emplace_back(error.what());
      return;
    }
    const ElfFile& binary = program->file()->binary();
    const std::uint64_t bias = header == 0 ? 0 : header - header_address_of(binary);
    add_segments(program, bias);
    if (const ElfSegment* interpreter = binary.segment_of_type(PT_INTERP)) {
      add_library(std::string(string_at(binary.image().bytes(), interpreter->file_offset)),
                  core_->auxiliary(AT_BASE), 0);
    }
    if (const ElfSegment* dynamic = binary.segment_of_type(PT_DYNAMIC)) {
      add_libraries(bias + dynamic->address, dynamic->file_size);
    }
  }

  std::uint64_t word_at(std::uint64_t address, std::uint64_t index) {
    const unsigned word = core_->architecture().word_size;
    return core_->read_number(address + index * word, word).value_or(0);
  }

  // DT_DEBUG leads to a list of {bias, name, dynamic section, next}.
  void add_libraries(std::uint64_t dynamic, std::uint64_t size) {
    std::uint64_t link = 0;
    for (std::uint64_t index = 0; index < size / core_->architecture().word_size; index += 2) {
      const std::uint64_t tag = word_at(dynamic, index);
      if (tag == DT_NULL) break;
      if (tag == DT_DEBUG) link = word_at(word_at(dynamic, index + 1), 1);
    }
    for (std::set<std::uint64_t> seen; link != 0 && seen.insert(link).second;
         link = word_at(link, 3)) {
      const std::string name = core_->read_string(word_at(link, 1));
      const std::uint64_t bias = word_at(link, 0);
      if (name.find('/') != std::string::npos && bias != core_->auxiliary(AT_BASE)) {
        add_library(name, bias, word_at(link, 2));
      }
    }
  }

  void add_library(const std::string& name, std::uint64_t bias, std::uint64_t dynamic_address) {
    const std::shared_ptr<CodeObject> library = make_object(on_this_host(name), bias);
    std::string problem = library->problem();
    if (problem.empty()) {
      const ElfFile& binary = library->file()->binary();
      const ElfSegment* dynamic = binary.segment_of_type(PT_DYNAMIC);
      if (binary.machine() == core_->architecture().elf_machine && dynamic != nullptr &&
          (dynamic_address == 0 || bias + dynamic->address == dynamic_address)) {
        return add_segments(library, bias);
      }
      problem = format_text("{} is not the file that ran: its layout differs", library->path());
    }
    warnings_.push_back(problem + ". Name the root of the system that it ran on with --sysroot.");
  }

  void add_vdso() {
    const std::uint64_t start = core_->auxiliary(AT_SYSINFO_EHDR);
    const CoreFile::Segment* segment = find_range(core_->segments(), start);
    if (start == 0 || segment == nullptr) return;
    const auto open = [=, core = core_, search = search_] {
      return open_vdso(*core, start, segment->end - start, search);
    };
    space_.add(
        {start, segment->end, 0, std::make_shared<CodeObject>(std::string(kVdsoName), "", open)});
  }

  const std::shared_ptr<CoreFile>& core_;
  const std::string& executable_;
  const DebugSearch& search_;
  std::vector<std::string>& warnings_;
  AddressSpace space_;
  std::uint64_t previous_end_ = 0;
};

}  // namespace

AddressSpace address_space_of_core(const std::shared_ptr<CoreFile>& core,
                                   const std::string& executable, const DebugSearch& search,
                                   std::vector<std::string>& warnings) {
  return CoreObjectFinder(core, executable, search, warnings).find();
}

}  // namespace callscope
