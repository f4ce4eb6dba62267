#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow_graph.h"

namespace callscope {

struct Loop {
  Location head;  // The instruction at which it is entered most often.
  Location test;  // The one that jumps back to the head most often, or that leaves a loop's top.
  std::uint32_t depth = 0;
  std::uint64_t entries = 0;
  std::uint64_t trips = 0;  // Over all entries. Leaving at a test at the top makes no trip.
  std::uint64_t self = 0;   // With the loops inside it.
  std::uint64_t inclusive = 0;
  std::vector<std::uint32_t> blocks = {};  // Of the flow graph, with its head first.
};

struct ControlFlow {
  std::vector<CodePlace> code;  // The counted instructions, which the graph's blocks refer to.
  FlowGraph graph;
  std::vector<Loop> loops;
};

// The loops of one function that went round at least once, each followed by those inside it, and
// the costliest first. There are none unless the profile has jumps and counts instructions.
std::vector<Loop> find_loops(const Profile& profile, const std::vector<CodePlace>& code,
                             EventId event, std::uint64_t calls);

// The same, with the graph that they were found in.
ControlFlow trace_control_flow(const Profile& profile, const std::vector<CodePlace>& code,
                               EventId event, std::uint64_t calls);

}  // namespace callscope
