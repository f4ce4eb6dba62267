#include "report/text_page.h"

#include "analysis/sampling.h"
#include "analysis/totals.h"
#include "report/rank_figures.h"
#include "support/text.h"

namespace callscope {

void TextPage::write_heading(const std::string& text) const {
  write_line(styled(fitted(text), Style::kBold, medium.colour));
}

void TextPage::write_aside(const std::string& text) const {
  write_line(styled(text, Style::kDim, medium.colour));
}

void TextPage::write_caveat(const std::string& text) const {
  write_line(styled("Caveat:", Style::kYellow, medium.colour) + "  " + text);
}

void TextPage::write_left_out(const std::string& what) const {
  write_aside(format_text("... and {}. See more with -n N or --all.", what));
}

std::string TextPage::fitted(const std::string& text) const {
  constexpr std::size_t kLongestLine = 200;
  if (medium.names == NameLength::kFull) return text;
  return elide_middle(text, medium.width.value_or(kLongestLine));
}

std::string cost_and_share(std::uint64_t cost, std::uint64_t total) {
  return format_text("{} ({})", with_commas(cost), percent_of(cost, total));
}

void write_summary(const Profile& profile, EventId event_id, const TextPage& page) {
  const Event& event = profile.events[event_id];
  const std::uint64_t cost = total_cost(profile, event_id);
  if (!profile.command.empty())
    page.write_line(page.fitted("Command: " + printable(profile.command)));
  std::string total = format_text("Total:   {} {}", with_commas(cost), event.name);
  if (!event.description.empty() || !event.unit.empty()) {
    total += format_text(" ({})", event.description.empty() ? event.unit : event.description);
  }
  if (const std::optional<double> nanoseconds = nanoseconds_per_unit(event)) {
    total += " = " + duration_text(static_cast<double>(cost) * *nanoseconds);
  }
  if (event.accuracy != Accuracy::kExact && event.name != "samples") {
    total += format_text(", {}", name_of(event.accuracy));
  }
  if (profile.threads.size() > 1) {
    total += format_text(" in {} threads of {}", with_commas(profile.threads.size()),
                         counted(profile.processes.size(), "process", "processes"));
  }
  page.write_line(printable(total));
  write_rank_summary(profile, event_id, page);
  std::string others;
  for (const Event& other : profile.events) {
    if (&other != &event) others += ' ' + printable(other.name);
  }
  if (!others.empty()) page.write_line(format_text("Also:   {} (choose with --event)", others));
  for (const std::string& caveat : profile.caveats) page.write_caveat(printable(caveat));
}

void write_function(const Profile& profile, const CostRow& row, std::uint64_t total,
                    const TextPage& page) {
  const Function& function = profile.functions[row.function];
  page.write_heading(printable(profile.strings[function.name]) +
                     (function.kind == FunctionKind::kInlined ? " (inlined)" : ""));
  std::string place(profile.strings[profile.objects[function.object].path]);
  if (function.file != 0) {
    place = format_text("{}:{}{}{}", profile.strings[function.file], function.line,
                        place.empty() ? "" : " in ", place);
  }
  if (!place.empty()) page.write_line(page.fitted("  " + printable(place)));
  page.write_line(
      format_text("  {}self {}{}", row.calls ? counted(*row.calls, "call", "calls") + ", " : "",
                  cost_and_share(*row.self, total),
                  row.inclusive ? ", inclusive " + cost_and_share(*row.inclusive, total) : ""));
}

}  // namespace callscope
