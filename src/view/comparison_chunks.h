#pragma once

#include <vector>

#include "report/comparison.h"
#include "view/chunks.h"

namespace callscope {

// Compares whole profiles, in each event of `after` that `before` has too. Returns those events.
// It matches the functions, so ids in its chunks are not those of the others. Throws Error if the
// profiles share no event.
std::vector<EventId> add_comparison_chunks(NamedProfile& before, NamedProfile& after,
                                           Chunks& chunks);

}  // namespace callscope
