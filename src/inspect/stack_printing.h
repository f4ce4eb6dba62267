#pragma once

#include "inspect/named_stacks.h"
#include "support/output_file.h"

namespace callscope {

// In the layout of eu-stack. Why a stack is incomplete goes to standard error, after its frames.
void print_stacks(const ProcessStacks& process, const NamedStacks& named, const StackLayout& layout,
                  OutputFile& output);

void print_stacks_as_json(const ProcessStacks& process, const NamedStacks& named,
                          OutputFile& output);

}  // namespace callscope
