// A profile counts the jumps, so whatever else reaches an instruction fell through to it.
#include "analysis/flow_graph.h"

#include <algorithm>

namespace callscope {
namespace {

std::uint64_t less_or_zero(std::uint64_t amount, std::uint64_t taken_away) {
  return amount - std::min(amount, taken_away);
}

// Callgrind shows each round of a `rep` as a jump of the instruction to itself.
bool is_repeat(const CodePlace& place, const CodeJump& jump) {
  return jump.target.address == place.location.address;
}

// An instruction's cost is the times that it ran, except that a `rep` costs its rounds too, and a
// call costs its PLT stub too.
std::uint64_t times_run(const Profile& profile, const std::vector<CodePlace>& code,
                        std::size_t index, EventId instructions) {
  const CodePlace& place = code[index];
  const std::uint64_t cost = place.costs[instructions];
  std::uint64_t calls = 0;
  for (const CodeCall& call : place.calls) {
    const std::string_view callee = profile.strings[profile.functions[call.callee].name];
    if (!callee.starts_with("_dl_runtime_resolve")) calls += call.count;
  }
  const auto is_real = [&](const CodeJump& jump) { return !is_repeat(place, jump); };
  if (std::ranges::any_of(place.jumps, is_real)) return cost;
  if (calls != 0) return std::min(cost, calls);
  const bool has_next = index + 1 < code.size() && may_follow(place, code[index + 1]);
  return has_next ? std::min(cost, code[index + 1].costs[instructions]) : cost;
}

// By instruction and not by block, and only the jumps.
std::vector<FlowGraph::Edge> taken_jumps(const std::vector<CodePlace>& code) {
  const auto address_of = [](const CodePlace& place) { return place.location.address; };
  std::vector<FlowGraph::Edge> jumps;
  for (std::uint32_t index = 0; index < code.size(); ++index) {
    for (const CodeJump& jump : code[index].jumps) {
      const auto target = std::ranges::lower_bound(code, jump.target.address, {}, address_of);
      if (jump.taken == 0 || is_repeat(code[index], jump) || target == code.end() ||
          address_of(*target) != jump.target.address) {
        continue;
      }
      jumps.push_back({index, static_cast<std::uint32_t>(target - code.begin()), jump.taken});
    }
  }
  return jumps;
}

}  // namespace

FlowGraph build_flow_graph(const Profile& profile, const std::vector<CodePlace>& code,
                           EventId instructions, std::uint64_t calls) {
  FlowGraph graph{.blocks = {}, .edges = taken_jumps(code)};
  std::vector<std::uint64_t> jumps_in(code.size());
  std::vector<std::uint64_t> jumps_out(code.size());
  for (const FlowGraph::Edge& jump : graph.edges) {
    jumps_out[jump.from] += jump.count;
    jumps_in[jump.to] += jump.count;
  }
  std::vector<std::uint32_t> block_of(code.size());
  std::uint64_t going_on = 0;  // At most this many runs of the instruction before did.
  for (std::uint32_t index = 0; index < code.size(); ++index) {
    const Location& location = code[index].location;
    const std::uint64_t entry = profile.functions[location.function].address;
    const bool is_entry = entry == 0 ? index == 0 : location.address == entry;
    const std::uint64_t runs = times_run(profile, code, index, instructions);
    const bool follows = index > 0 && !is_entry && may_follow(code[index - 1], code[index]);
    const std::uint64_t fell =
        follows ? std::min(going_on, less_or_zero(runs, jumps_in[index])) : 0;
    if (fell == 0 || jumps_in[index] != 0 || jumps_out[index - 1] != 0) {
      graph.blocks.push_back({index, index, is_entry ? calls : 0});
      if (fell != 0) graph.edges.push_back({index - 1, index, fell});
    }
    ++graph.blocks.back().end;
    block_of[index] = static_cast<std::uint32_t>(graph.blocks.size() - 1);
    going_on = less_or_zero(runs, jumps_out[index]);
  }
  for (FlowGraph::Edge& edge : graph.edges)
    edge = {block_of[edge.from], block_of[edge.to], edge.count};
  return graph;
}

}  // namespace callscope
