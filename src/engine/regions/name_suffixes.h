// Callgrind can split a function by its depth of recursion and by its callers, as in "f'2'main".
// Each such name gets a translation of its own, so that its costs are exact by instruction too.
#pragma once

#include "engine/runtime/log.h"
#include "engine/stacks/function_key.h"

namespace callscope::engine {

struct SeparateName {
  EdgeId suffix;
  FunctionKey identity;  // Stands for the function and the suffix together. Both are zero for none.
  bool is_recursive;
};

// The name that `function` has when it is called from `caller`. It needs the engine's lock.
SeparateName separate_name(NodeId caller, FunctionKey function);

// "f'2", where that is the only other name of a function.
SeparateName twin_name(FunctionKey function);

}  // namespace callscope::engine
