#include "compat/annotated_sources.h"

#include <map>

#include "report/recorded_files.h"
#include "support/text.h"

namespace callscope::compat {
namespace {

struct CallsFromLine {
  std::uint64_t count = 0;
  Costs costs;
};

struct LineCosts {
  Costs self;
  std::map<FunctionId, CallsFromLine> calls;
};

using FileCosts = std::map<std::uint32_t, LineCosts>;

std::map<StringId, FileCosts> costs_by_line(const Profile& profile, const SummedThreads& sums) {
  std::map<StringId, FileCosts> files;
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    const Location& location = profile.locations[id];
    add_costs(files[location.file][location.line].self, sums.self, id);
  }
  for (std::size_t edge = 0; edge < sums.calls.site.size(); ++edge) {
    const Location& site = profile.locations[sums.calls.site[edge]];
    CallsFromLine& calls = files[site.file][site.line].calls[sums.calls.callee[edge]];
    calls.count += sums.calls.count[edge];
    add_costs(calls.costs, sums.calls.costs, edge);
  }
  return files;
}

// Tabs are the one control character that source text needs.
std::string source_text(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string text;
  for (std::size_t tab = 0; (tab = line.find('\t')) != std::string_view::npos;
       line.remove_prefix(tab + 1)) {
    text += printable(line.substr(0, tab)) + '\t';
  }
  return text + printable(line);
}

// Returns the costs that it placed on lines.
Costs write_source(const CostLayout& layout, const FileCosts& costs,
                   const std::vector<std::string_view>& lines, std::uint64_t context,
                   OutputFile& output) {
  CostTable table(layout);
  Costs placed;
  Costs unplaced;
  std::uint64_t next = 1;
  for (const auto& [number, line_costs] : costs) {
    const bool is_in_file = number != 0 && number <= lines.size();
    add_costs(is_in_file ? placed : unplaced, line_costs.self);
    if (!is_in_file) continue;
    if (number > next + context) {
      next = number - context;
      table.add_plain(format_text("-- line {} {:-<40}", next, ""));
    }
    for (; next <= std::min<std::uint64_t>(number + context, lines.size()); ++next) {
      const auto found = costs.find(next);
      table.add(found == costs.end() ? Costs{} : found->second.self, source_text(lines[next - 1]));
      if (found == costs.end()) continue;
      for (const auto& [callee, calls] : found->second.calls) {
        table.add(
            calls.costs,
            format_text("=> {} ({}x)", layout.key_of(layout.profile.functions[callee].file, callee),
                        with_commas(calls.count)));
      }
    }
  }
  if (!unplaced.empty()) table.add(unplaced, "<counts for unidentified lines>");
  table.write("", "\n", output);
  output.write("\n");
  return placed;
}

}  // namespace

void write_annotated_sources(const CostLayout& layout, const SummedThreads& sums,
                             const AnnotateOptions& options, const std::set<StringId>& files,
                             OutputFile& output) {
  std::vector<PathMove> moves;
  moves.reserve(options.include_directories.size());
  for (const std::string& directory : options.include_directories)
    moves.push_back({std::nullopt, directory});
  RecordedFiles recorded(layout.profile, moves, std::nullopt);
  Costs placed;
  std::string missing;
  for (const auto& [file, costs] : costs_by_line(layout.profile, sums)) {
    const std::string path = layout.path_of(file);
    const bool is_named =
        std::ranges::any_of(options.sources, [&, &file = file](const std::string& source) {
          return ('/' + std::string(layout.profile.strings[file])).ends_with('/' + source) ||
                 source == layout.profile.strings[file];
        });
    if (path == "???" || (!is_named && !files.contains(file))) continue;
    const RecordedFiles::Source& source = recorded.source(file);
    if (source.path.empty()) {
      missing += "  " + path + '\n';
      continue;
    }
    output.write(format_text("{}-- {}-annotated source: {}\n{}", kRule, is_named ? "User" : "Auto",
                             path, kRule));
    add_costs(placed, write_source(layout, costs, source.lines, options.context_lines, output));
  }
  if (!missing.empty()) {
    output.write(
        format_text("{}The following files chosen for auto-annotation could not be found:\n{}{}\n",
                    kRule, kRule, missing));
  }
  if (placed.empty()) return;
  CostTable table(layout);
  table.add(placed, "events annotated\n");
  output.write(kRule);
  table.write("", kRule, output);
}

}  // namespace callscope::compat
