#pragma once

#include <set>

#include "analysis/summed_threads.h"
#include "compat/annotate_options.h"
#include "compat/cost_table.h"

namespace callscope::compat {

// The last part of callgrind_annotate's listing: the files that the user named, and `files`.
void write_annotated_sources(const CostLayout& layout, const SummedThreads& sums,
                             const AnnotateOptions& options, const std::set<StringId>& files,
                             OutputFile& output);

}  // namespace callscope::compat
