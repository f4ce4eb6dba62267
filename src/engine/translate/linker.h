// Connects an exit to its target when it is first taken. This is where a jump is found to be a
// tail call, and a call to be one through a stub. All of it needs the engine's lock.
#pragma once

#include "engine/translate/code_cache.h"

namespace callscope::engine {

// These two return the code at which the thread goes on, with its registers as they were.
HostCode link_branch(ExitId id);
HostCode link_call(ExitId id);
// These add `target` to the site's table.
// Once a called stub has jumped to a function, the call goes straight there for as long as the GOT
// agrees. Returns the code that it now calls, or null if the jump is of another kind.
HostCode bypass_stub(ExitId jump, Address address);
void link_indirect_jump(ExitId id, Address target);
void link_indirect_call(ExitId id, Address target);

// The block that starts at `address`, translated if need be.
BlockId block_for(Address address, Variant variant);

}  // namespace callscope::engine
