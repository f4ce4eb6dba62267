#pragma once

#include <vector>

#include "view/chunks.h"
#include "view/slice.h"

namespace callscope {

// Adds the chunk of functions and the calls between them. Returns the functions by self cost.
std::vector<CostRow> add_functions_chunk(const Slice& slice, Chunks& chunks);

// Both trees, each cut to its costliest rows. The profile must have stacks.
void add_tree_chunks(const Slice& slice, Chunks& chunks);

// The columns of a tree's rows.
void write_tree_members(const std::vector<CostRow>& rows, JsonWriter& json);

}  // namespace callscope
