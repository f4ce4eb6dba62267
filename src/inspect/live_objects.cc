#include "inspect/live_objects.h"

#include <elf.h>
#include <sys/auxv.h>

#include "inspect/live_memory.h"
#include "inspect/loaded_image.h"
#include "support/input_file.h"

namespace callscope {
namespace {

// A path that leads to the mapped file itself, or empty. Only the inode is compared, because btrfs
// and overlayfs give a mapping another device than its file.
std::string find_mapped_file(pid_t tid, const MemoryMapping& mapping, struct stat& status) {
  const std::string path(without_deleted_mark(mapping.path));
  const std::string in_root = format_text("/proc/{}/root{}", tid, path);
  for (const std::string& candidate :
       {in_root, format_text("/proc/{}/exe", tid),
        format_text("/proc/{}/map_files/{:x}-{:x}", tid, mapping.start, mapping.end), path}) {
    if (stat(candidate.c_str(), &status) == 0 && status.st_ino == mapping.inode) return candidate;
  }
  // An overlay of several file systems renumbers inodes too. Then the bytes must agree.
  if (const FileDescriptor file = open_for_mapping(in_root); file && path == mapping.path) {
    std::array<std::byte, 4096> in_memory{};
    std::array<std::byte, 4096> in_file{};
    if (!read_process_memory(tid, mapping.start, in_memory).empty() &&
        pread(file.get(), in_file.data(), in_file.size(), mapping.file_offset) > 0 &&
        in_memory == in_file && fstat(file.get(), &status) == 0) {
      return in_root;
    }
  }
  return {};
}

// An ordinary user can open no deleted library, but may read the process.
std::unique_ptr<ObjectFile> open_from_process(pid_t tid, const MemoryMapping& mapping,
                                              const DebugSearch& search) {
  const std::string path(without_deleted_mark(mapping.path));
  std::optional<std::uint64_t> header;
  for (const MemoryMapping& each : parse_mappings(read_proc_file(tid, "maps"))) {
    if (each.inode == mapping.inode && each.file_offset == 0 && each.start <= mapping.start) {
      header = each.start;
    }
  }
  if (!header) throw Error("{}: it is deleted, replaced or cannot be opened", path);
  LiveMemory memory;
  memory.start(tid);
  return open_loaded_image(memory, *header, path, search);
}

}  // namespace

bool is_file_path(std::string_view path) {
  return path.starts_with('/') && !path.starts_with("//") && !path.starts_with("/dev/zero") &&
         !path.starts_with("/anon_hugepage") && !path.starts_with("/SYSV");
}

std::unique_ptr<ObjectFile> open_own_vdso(const DebugSearch& search) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) throw Error("{}: this system has none", kVdsoName);
  return ObjectFile::from_memory({reinterpret_cast<const std::byte*>(header),
                                  header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)},
                                 std::string(kVdsoName), search);
}

CodeObject::Opener LiveObjects::opener_for(pid_t tid, const MemoryMapping& mapping,
                                           const std::string& found_at) const {
  auto file = std::make_shared<FileDescriptor>(open_for_mapping(found_at));
  if (!*file) return [=, search = search_] { return open_from_process(tid, mapping, search); };
  std::array<std::byte, SELFMAG> magic{};
  if (pread(file->get(), magic.data(), magic.size(), 0) < 0 || !code_starts_with(magic, ELFMAG)) {
    return nullptr;
  }
  return [tid, file, path = std::string(without_deleted_mark(mapping.path)),
          search = search_]() mutable {
    if (is_other_folder(format_text("/proc/{}/root", tid), "/")) {
      search.debug_directories.push_back(format_text("/proc/{}/root/usr/lib/debug", tid));
    }
    return ObjectFile::open(std::move(*file), path, search);
  };
}

std::shared_ptr<CodeObject> LiveObjects::file_object(pid_t tid, const MemoryMapping& mapping) {
  if (by_inode_.size() >= next_sweep_) {
    std::erase_if(by_inode_, [](const auto& entry) { return entry.second.object.expired(); });
    next_sweep_ += by_inode_.size();
  }
  struct stat status {};
  const std::string found_at = find_mapped_file(tid, mapping, status);
  const std::int64_t changed_at = found_at.empty() ? 0 : modification_time(status);
  const std::string_view path = without_deleted_mark(mapping.path);
  KnownFile& known = by_inode_[{mapping.device, mapping.inode}];
  std::shared_ptr<CodeObject> object = known.object.lock();
  // A new file may have got the inode of a deleted one.
  if (object && (found_at.empty() ? object->path() == path : known.changed_at == changed_at)) {
    return object;
  }
  CodeObject::Opener opener = opener_for(tid, mapping, found_at);
  if (!opener) return nullptr;  // What runs in a file that is not ELF was generated.
  object = std::make_shared<CodeObject>(std::string(path), "", std::move(opener));
  known = {object, changed_at};
  return object;
}

std::shared_ptr<CodeObject> LiveObjects::vdso_object(pid_t tid, const MemoryMapping& mapping) {
  const bool is_32_bit = mapping.end >> 32U == 0;
  std::shared_ptr<CodeObject>& object = vdsos_[is_32_bit ? 1 : 0];
  if (object && (!is_32_bit || object->file() != nullptr)) return object;
  object = std::make_shared<CodeObject>(std::string(kVdsoName), "", [=, search = search_] {
    if (!is_32_bit) return open_own_vdso(search);
    LiveMemory memory;
    memory.start(tid);
    return open_vdso(memory, mapping.start, mapping.end - mapping.start, search);
  });
  if (is_32_bit) object->file();  // While the process lives.
  return object;
}

CodeMapping LiveObjects::describe(pid_t tid, const MemoryMapping& mapping) {
  if (mapping.path == kVdsoName) return {mapping.start, mapping.end, 0, vdso_object(tid, mapping)};
  return {mapping.start, mapping.end, mapping.file_offset,
          is_file_path(mapping.path) ? file_object(tid, mapping) : nullptr};
}

AddressSpace LiveObjects::address_space_of(pid_t tid, const std::vector<MemoryMapping>& mappings) {
  AddressSpace space;
  for (const MemoryMapping& mapping : mappings) {
    if (mapping.is_executable) space.add(describe(tid, mapping));
  }
  return space;
}

}  // namespace callscope
