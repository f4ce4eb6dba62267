#pragma once

#include <memory>

#include "inspect/core_file.h"
#include "unwind/address_space.h"

namespace callscope {

// Finds the binaries of a core: by its list of mapped files, or else by the auxiliary vector and
// the dynamic linker's list. `executable` may be empty. Throws Error if it is not the one that ran.
AddressSpace address_space_of_core(const std::shared_ptr<CoreFile>& core,
                                   const std::string& executable, const DebugSearch& search,
                                   std::vector<std::string>& warnings);

}  // namespace callscope
