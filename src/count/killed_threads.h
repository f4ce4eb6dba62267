#pragma once

#include "count/code_names.h"
#include "count/thread_record.h"

namespace callscope::count {

// A thread that is killed while running takes its running count with it. Its costs by instruction
// still have that, so this brings the costs of its nodes into line, function by function.
void reconcile(ThreadRecord& record, const LocationCosts& self, const Profile& profile,
               LogNames& names);

}  // namespace callscope::count
