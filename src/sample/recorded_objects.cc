#include "sample/recorded_objects.h"

#include <sys/utsname.h>

#include "inspect/live_objects.h"
#include "inspect/loaded_image.h"
#include "sample/kernel_symbols.h"
#include "support/environment.h"

namespace callscope::sample {

bool RecordedObjects::is_same_host() const {
  utsname system{};
  return uname(&system) == 0 && header_.host == system.nodename &&
         header_.kernel_release == system.release;
}

bool RecordedObjects::is_same_kernel() const {
  const auto recorded = header_.build_id_of_path.find("[kernel.kallsyms]");
  return recorded == header_.build_id_of_path.end() ? is_same_host()
                                                    : recorded->second == RunningKernel::build_id();
}

std::unique_ptr<ObjectFile> RecordedObjects::open(const MemoryMapping& mapping,
                                                  const std::string& build_id) const {
  const bool is_vdso = mapping.path == kVdsoName;
  const std::string path(without_deleted_mark(mapping.path));
  if (build_id.empty()) {
    struct stat status {};
    const bool is_same = is_vdso ? mapping.end >> 32U != 0
                                 : stat(path.c_str(), &status) == 0 &&
                                       (mapping.inode == 0 || status.st_ino == mapping.inode);
    if (!is_same || !is_same_host())
      throw Error("{}: the file here is not known to be the one that ran", path);
  } else {
    // perf keeps a copy of each binary that it has recorded.
    const std::string copy =
        format_text("{}/.debug/.build-id/{}/{}/{}", environment_variable("HOME").value_or(""),
                    build_id.substr(0, 2), build_id.substr(2), is_vdso ? "vdso" : "elf");
    for (const std::string& candidate : {search_.sysroot + path, copy}) {
      try {
        std::unique_ptr<ObjectFile> file =
            ObjectFile::open(open_for_mapping(candidate), path, search_);
        if (file->build_id() == build_id) return file;
      } catch (const Error&) {
        // Opening it by its own path says what is wrong.
      }
    }
  }
  return is_vdso ? open_own_vdso(search_) : ObjectFile::open(path, search_);
}

CodeMapping RecordedObjects::describe(const MemoryMapping& mapping, std::string build_id) {
  const bool is_vdso = mapping.path == kVdsoName;
  CodeMapping described{mapping.start, mapping.end, is_vdso ? 0 : mapping.file_offset, nullptr};
  if (!is_vdso && (!is_file_path(mapping.path) || mapping.path.starts_with("/memfd:")))
    return described;
  const bool is_narrow_vdso = is_vdso && mapping.end >> 32U == 0;
  if (const auto listed = header_.build_id_of_path.find(is_narrow_vdso ? "[vdso32]" : mapping.path);
      build_id.empty() && listed != header_.build_id_of_path.end()) {
    build_id = listed->second;
  }
  std::shared_ptr<CodeObject>& object =
      objects_[{mapping.path, build_id, is_narrow_vdso ? 1 : mapping.inode}];
  if (!object) {
    object = std::make_shared<CodeObject>(std::string(without_deleted_mark(mapping.path)), build_id,
                                          [=, this] { return open(mapping, build_id); });
  }
  described.object = object;
  return described;
}

}  // namespace callscope::sample
