#pragma once

#include <absl/container/flat_hash_map.h>

#include "unwind/code_object.h"
#include "unwind/stack.h"

namespace callscope::sample {

enum class Link : std::uint8_t { kImpossible, kPossible, kProved };

// Tells from x86 code whether one frame can have called another. A stack that is read late may
// hold pieces of several moments, and this is what shows the seams.
class CallLinks {
 public:
  // Only a call with a fixed target can be proved.
  Link judge(const UnwoundFrame& caller, const UnwoundFrame& callee);

 private:
  bool may_be_called_indirectly(const UnwoundFrame& callee);

  absl::flat_hash_map<std::pair<const CodeObject*, std::uint64_t>, bool> referred_to_;
  absl::flat_hash_map<std::pair<const CodeSite*, const CodeSite*>, Link> answers_;
};

// The entry of the frame's function in its file, or 0.
std::uint64_t function_entry_of(const UnwoundFrame& frame);

}  // namespace callscope::sample
