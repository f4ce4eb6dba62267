#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "profile/profile.h"

namespace callscope::count {

// Finds or adds the rows of a context tree. Rows that are added together are looked up together,
// so lists of siblings stay in the processor's cache, where one large hash table would not.
class StackTable {
 public:
  StackTable(ContextTree& tree, std::size_t expected_rows);

  // Leaves the tree's counts and costs to the caller.
  ContextId child(ContextId parent, FunctionId function);

 private:
  struct Family {
    ContextId first_child = kNoId;
    ContextId next_sibling = kNoId;
    std::uint32_t child_filter =
        0;  // A bit for each child's function, so most misses walk no list.
  };

  ContextId add(ContextId parent, FunctionId function);
  ContextId hashed_child(ContextId parent, FunctionId function);

  ContextTree& tree_;
  std::vector<Family> families_;
  absl::flat_hash_map<std::pair<ContextId, FunctionId>, ContextId> hashed_;
};

}  // namespace callscope::count
