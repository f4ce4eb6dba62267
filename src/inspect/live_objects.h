#pragma once

#include <sys/stat.h>

#include <map>
#include <memory>
#include <tuple>

#include "inspect/proc_files.h"
#include "unwind/address_space.h"

namespace callscope {

// Finds the files that running processes have mapped, though they be deleted, replaced or in
// another mount namespace. Processes that map one file share its CodeObject.
class LiveObjects {
 public:
  explicit LiveObjects(DebugSearch search) : search_(std::move(search)) {}

  // Gets hold of the file at once, and reads it when it is needed.
  CodeMapping describe(pid_t tid, const MemoryMapping& mapping);
  AddressSpace address_space_of(pid_t tid, const std::vector<MemoryMapping>& mappings);

 private:
  struct KnownFile {
    std::weak_ptr<CodeObject> object;
    std::int64_t changed_at = 0;
  };

  std::shared_ptr<CodeObject> file_object(pid_t tid, const MemoryMapping& mapping);
  std::shared_ptr<CodeObject> vdso_object(pid_t tid, const MemoryMapping& mapping);
  [[nodiscard]] CodeObject::Opener opener_for(pid_t tid, const MemoryMapping& mapping,
                                              const std::string& found_at) const;

  DebugSearch search_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, KnownFile> by_inode_;
  std::size_t next_sweep_ = 1024;
  std::array<std::shared_ptr<CodeObject>, 2> vdsos_;  // 64-bit and 32-bit.
};

// False for anonymous and shared memory, and for the kernel's own pages.
bool is_file_path(std::string_view path);

// That of this process, which every 64-bit process shares.
std::unique_ptr<ObjectFile> open_own_vdso(const DebugSearch& search);

}  // namespace callscope
