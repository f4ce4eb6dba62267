#include "formats/dot_writer.h"

#include <cmath>

#include "analysis/call_graph.h"
#include "analysis/flat_costs.h"
#include "analysis/selection.h"
#include "analysis/totals.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

// Graphviz reads backslash escapes and HTML entities in a label, and fails on very long ones.
std::string dot_text(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::string escaped;
  for (const char character : elide_middle(printable(text), kLongest)) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
    if (character == '&') escaped += "amp;";
  }
  return escaped;
}

double share_of(std::uint64_t cost, std::uint64_t total) {
  return std::min(static_cast<double>(cost) / std::max(static_cast<double>(total), 1.0), 1.0);
}

std::string dot_node(const Profile& profile, const CostRow& row, std::uint64_t total) {
  std::string label = dot_text(short_name(profile.strings[profile.functions[row.function].name]));
  if (const StringId path = profile.objects[row.object].path; path != 0) {
    label += "\\n" + dot_text(base_name(profile.strings[path]));
  }
  label += format_text("\\n{} self", percent_of(*row.self, total));
  if (row.inclusive) label += format_text(", {} inclusive", percent_of(*row.inclusive, total));
  if (row.calls) label += "\\n" + counted(*row.calls, "call", "calls");
  // The root makes small self costs visible: from white through orange to red.
  const double heat = std::sqrt(share_of(*row.self, total));
  return format_text("  f{} [label=\"{}\", fillcolor=\"{:.3f} {:.3f} 1\", fontsize={:.0f}];\n",
                     row.function, label, 0.12 * (1 - heat), 0.8 * heat, 10 + 14 * heat);
}

}  // namespace

void write_dot(const Profile& profile, double least_percent, OutputFile& output) {
  const std::uint64_t total = total_cost(profile, 0);
  const std::uint64_t least_cost = least_cost_for(least_percent, total);
  const Selection functions = select_costliest(costs_by_function(profile, 0), Order::kInclusive,
                                               {.least_cost = least_cost});
  output.write(format_text(
      "digraph profile {{\n"
      "  graph [labelloc=t, fontname=sans, label=\"{}\\n{} {}. Left out: {} below {}%\"];\n"
      "  node [shape=box, style=filled, fontname=sans];\n"
      "  edge [fontname=sans, fontsize=9];\n",
      dot_text(profile.command), with_commas(total), dot_text(profile.events[0].name),
      counted(functions.rows_left_out, "function", "functions"), least_percent));
  std::vector<bool> is_shown(profile.functions.size());
  for (const CostRow& row : functions.rows) {
    is_shown[row.function] = true;
    output.write(dot_node(profile, row, total));
  }
  const CallGraph graph(profile);
  const std::vector<std::uint64_t> costs = graph.costs_of(0).edge;
  for (std::size_t edge = 0; edge < costs.size(); ++edge) {
    const FunctionId caller = graph.function[graph.caller[edge]];
    const FunctionId callee = graph.function[graph.callee[edge]];
    const bool is_recursive =
        costs[edge] == 0 && graph.cycle[graph.caller[edge]] == graph.cycle[graph.callee[edge]];
    if (!is_shown[caller] || !is_shown[callee]) continue;
    if (costs[edge] < least_cost / 5 && !is_recursive) continue;
    std::string label = is_recursive ? "recursive" : percent_of(costs[edge], total);
    if (graph.count[edge] != 0) label += "\\n" + counted(graph.count[edge], "call", "calls");
    output.write(format_text("  f{} -> f{} [label=\" {}\", penwidth={:.1f}{}];\n", caller, callee,
                             label, 1 + 5 * share_of(costs[edge], total),
                             is_recursive ? ", style=dashed, constraint=false" : ""));
  }
  output.write("}\n");
}

}  // namespace callscope
