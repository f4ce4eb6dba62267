// Turns the program's code into code that also counts. Most instructions are copied as they are.
#pragma once

#include "engine/translate/code_cache.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {

// How control comes to a block.
struct Arrival {
  BlockId from = kNone;
  bool falls_through = false;
  RegisterSet parked = kAllParked;
  std::int64_t uncharged = 0;
  Traits traits;
};

// The arrival over an edge that leaves `block` at its end.
Arrival after(BlockId block, RegisterSet parked, bool falls_through);

// Appends the run that starts at `address`, and returns its first block. The edge from
// `arrival.from` becomes that block's edge without a counter.
BlockId translate_run(Address address, const Place& place, const Arrival& arrival);

// Adds a block without instructions, aside from other code, that goes on at `address`. That is
// translated only when it is first reached.
BlockId add_gateway(Address address, const Place& place);

// Counts an edge to a block that exists already, and jumps there.
void emit_counted_edge(Sequence& sequence, const Arrival& arrival, BlockId to);

// Every loop has an edge that does not lead to a higher address, so polling on those reaches a
// running thread within one trip.
bool needs_poll(BlockId from, Address target);

}  // namespace callscope::engine
