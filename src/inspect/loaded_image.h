// ELF files as they lie in a process's memory.
#pragma once

#include <memory>
#include <string>

#include "symbols/object_file.h"
#include "unwind/memory.h"

namespace callscope {

// That of the file whose header is at `start`. Empty if it has none, or the header is missing.
std::string loaded_build_id(Memory& memory, std::uint64_t start);

// Puts the file together again from its segments. That gives its unwind tables, its dynamic
// symbols and its build id. Throws Error if they are not in memory.
std::unique_ptr<ObjectFile> open_loaded_image(Memory& memory, std::uint64_t start,
                                              const std::string& name, const DebugSearch& search);

// The vDSO is mapped whole, with its section headers.
std::unique_ptr<ObjectFile> open_vdso(Memory& memory, std::uint64_t start, std::uint64_t size,
                                      const DebugSearch& search);

inline constexpr std::string_view kVdsoName = "[vdso]";

}  // namespace callscope
