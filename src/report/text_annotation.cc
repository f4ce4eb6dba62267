#include <algorithm>
#include <array>

#include "analysis/totals.h"
#include "report/annotation_output.h"
#include "report/labels.h"
#include "support/text.h"

namespace callscope {
namespace {

std::string with_tabs_expanded(std::string_view text) {
  constexpr std::size_t kTabWidth = 4;
  std::string expanded;
  for (const char character : text) {
    expanded.append(character == '\t' ? kTabWidth - expanded.size() % kTabWidth : 1,
                    character == '\t' ? ' ' : character);
  }
  return expanded;
}

class TextAnnotation {
 public:
  TextAnnotation(const Profile& profile, const Annotation& annotation, const TextPage& page)
      : profile_(profile),
        annotation_(annotation),
        page_(page),
        total_(total_cost(profile, annotation.events.front())) {}

  void write(const AnnotatedFunction& function) const {
    page_.write_line();
    write_function(profile_, function.function, total_, page_);
    for (const std::string& problem : function.problems) page_.write_caveat(printable(problem));
    if (!function.loops.empty()) write_loops(function.loops);
    for (const Listing& listing : function.listings) {
      page_.write_line();
      if (!annotation_.is_assembly) {
        const std::string_view path =
            listing.found_at.empty() ? profile_.strings[listing.file] : listing.found_at;
        page_.write_heading(format_text("{}, self {}", path.empty() ? "[unknown]" : printable(path),
                                        cost_and_share(listing.self, total_)));
      }
      for (const std::string& problem : listing.problems) page_.write_caveat(printable(problem));
      write_rows(listing, function.loops);
    }
  }

 private:
  [[nodiscard]] std::string label(StringId name) const {
    return name_labels(profile_.strings, {name}, page_.medium.names).front();
  }

  [[nodiscard]] std::string line_text(const Location& location) const {
    if (location.line == 0) return "";
    return format_text("{}:{}", printable(base_name(profile_.strings[location.file])),
                       location.line);
  }

  void write_loops(const std::vector<Loop>& loops) const {
    TextRows table({"Loop", "Entries", "Trips", "Trips/entry", "Self", "Inclusive", "Incl%"},
                   {"Where"});
    for (const Loop& loop : loops) {
      const double trips =
          static_cast<double>(loop.trips) / std::max(static_cast<double>(loop.entries), 1.0);
      const std::string line = line_text(loop.test);
      table.add({std::to_string(&loop - loops.data() + 1), with_commas(loop.entries),
                 with_commas(loop.trips), three_digits(trips), with_commas(loop.self),
                 with_commas(loop.inclusive), percent_of(loop.inclusive, total_),
                 format_text("{:{}}{}{}{:#x}", "", 2 * loop.depth, line, line.empty() ? "" : " at ",
                             loop.head.address)});
    }
    page_.write_line();
    write_table(std::move(table.columns), page_.medium, page_.output);
  }

  [[nodiscard]] std::string jump_text(const CodeJump& jump, StringId file) const {
    std::string text = jump.is_conditional
                           ? format_text("jumped {} of {}", with_commas(jump.taken),
                                         counted(jump.taken + jump.not_taken, "time", "times"))
                           : "jumped " + counted(jump.taken, "time", "times");
    if (annotation_.is_assembly) return text + format_text(" to {:#x}", jump.target.address);
    if (jump.target.line == 0) return text;
    return text + " to " +
           (jump.target.file == file ? format_text("line {}", jump.target.line)
                                     : line_text(jump.target));
  }

  // What stands under a row, each with the cost that it adds to the row's own.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> notes_of(
      const ListingRow& row, const std::vector<Loop>& loops) const {
    const Location& place = row.place.location;
    std::vector<std::pair<std::string, std::string>> notes;
    for (const Loop& loop : loops) {
      const bool is_here = annotation_.is_assembly
                               ? loop.head.address == place.address
                               : loop.test.file == place.file && loop.test.line == place.line;
      if (!is_here) continue;
      notes.emplace_back("", format_text("loop {}: {}, {}", &loop - loops.data() + 1,
                                         counted(loop.entries, "entry", "entries"),
                                         counted(loop.trips, "trip", "trips")));
    }
    for (const InlinedCost& inlined : row.inlined) {
      notes.emplace_back(with_commas(inlined.cost), "inlined " + label(inlined.name));
    }
    std::vector<CodeCall> calls = row.place.calls;
    std::ranges::stable_sort(calls, std::greater(), &CodeCall::cost);
    for (const CodeCall& call : calls) {
      notes.emplace_back(
          with_commas(call.cost),
          format_text("{} {}",
                      call.count == 0 ? "calls" : counted(call.count, "call of", "calls of"),
                      label(profile_.functions[call.callee].name)));
    }
    for (const CodeJump& jump : row.place.jumps)
      notes.emplace_back("", jump_text(jump, place.file));
    return notes;
  }

  [[nodiscard]] std::vector<std::string> cost_cells(const ListingRow& row) const {
    std::vector<std::string> cells;
    for (const EventId event : annotation_.events) {
      const std::uint64_t cost = row.place.costs.empty() ? 0 : row.place.costs[event];
      cells.push_back(cost == 0 ? "" : with_commas(cost));
      if (cells.size() == 1) cells.push_back(cost == 0 ? "" : percent_of(cost, total_));
    }
    return cells;
  }

  void write_rows(const Listing& listing, const std::vector<Loop>& loops) const {
    const bool is_assembly = annotation_.is_assembly;
    std::vector<std::string> headings{"Self", "Self%"};
    for (const EventId event : std::span(annotation_.events).subspan(1)) {
      headings.push_back(printable(profile_.events[event].name));
    }
    headings.insert(headings.end(), {"Called", is_assembly ? "Address" : "Line"});
    TextRows table(headings, {"Line", is_assembly ? "Instruction" : "Source"});
    const auto add = [&](std::vector<std::string> cells, const std::array<std::string, 4>& rest) {
      cells.resize(annotation_.events.size() + 1);
      cells.insert(cells.end(), rest.begin(), rest.end());
      table.add(std::move(cells));
    };
    std::string previous_line;
    for (const ListingRow& row : listing.rows) {
      const Location& place = row.place.location;
      if (row.follows_gap) add({}, {"", "...", "", ""});
      std::string line = is_assembly ? line_text(place) : "";
      if (!line.empty() && std::exchange(previous_line, line) == line) line.clear();
      const std::string text = printable(with_tabs_expanded(row.text.value_or("")));
      add(cost_cells(row), {"",
                            is_assembly ? format_text("{:#x}", place.address)
                                        : (place.line == 0 ? "?" : std::to_string(place.line)),
                            line, text});
      const std::string indent(std::min(text.find_first_not_of(' '), text.size()) + 2, ' ');
      for (const auto& [cost, note] : notes_of(row, loops))
        add({}, {cost, "", "", indent + "↳ " + note});
    }
    table.columns[1].style = Style::kBold;
    table.columns.end()[-2].style = table.columns.end()[-3].style = Style::kDim;
    table.drop_blank_columns();
    if (!table.columns.empty()) write_table(std::move(table.columns), page_.medium, page_.output);
  }

  const Profile& profile_;
  const Annotation& annotation_;
  const TextPage& page_;
  std::uint64_t total_;
};

}  // namespace

void write_text_annotation(const Profile& profile, const Annotation& annotation,
                           const TextPage& page) {
  write_summary(profile, annotation.events.front(), page);
  const TextAnnotation text(profile, annotation, page);
  for (const AnnotatedFunction& function : annotation.functions) text.write(function);
  if (annotation.functions_left_out == 0) return;
  page.write_line();
  page.write_left_out(counted(annotation.functions_left_out, "more function", "more functions"));
}

}  // namespace callscope
