#include <algorithm>

#include "report/comparison_output.h"
#include "report/labels.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

std::string signed_change(const Change& change) {
  return (change.size() == 0 ? "" : (change.grew() ? "+" : "-")) + with_commas(change.size());
}

std::string relative_change(const Change& change) {
  if (change.size() == 0) return "0%";
  if (change.before.cost == 0) return "new";
  const double percent =
      100 * static_cast<double>(change.size()) / static_cast<double>(change.before.cost);
  return format_text("{}{}%", change.grew() ? '+' : '-',
                     percent < 0.005 ? "<0.01" : three_digits(percent));
}

std::string from_to(const std::string& before, const std::string& after) {
  return before == after ? before : before + " → " + after;
}

std::string per_call_text(const Figures& figures) {
  if (figures.calls == 0) return "-";
  return three_digits(static_cast<double>(figures.cost) / static_cast<double>(*figures.calls));
}

std::vector<std::string> chain_labels(const Profile& profile, const std::vector<Change>& changes,
                                      NameLength length) {
  const std::size_t most_frames = length == NameLength::kFull ? SIZE_MAX : 4;
  std::vector<CostRow> frames;
  for (const Change& change : changes) {
    for (const FunctionId id :
         std::span(change.functions).last(std::min(most_frames, change.functions.size()))) {
      frames.push_back({.function = id});
    }
  }
  const std::vector<std::string> names = function_labels(profile, frames, length);
  std::vector<std::string> labels;
  auto name = names.begin();
  for (const Change& change : changes) {
    std::string& label = labels.emplace_back(change.functions.size() > most_frames ? "..." : "");
    for (std::size_t frame = 0; frame < std::min(most_frames, change.functions.size()); ++frame) {
      label += (label.empty() ? "" : " > ") + *name++;
    }
  }
  return labels;
}

std::string subject_of(const Profile& profile, const Comparison::Total& total) {
  if (total.change.functions.empty()) return total.event;
  return total.event + " of " +
         short_name(profile.strings[profile.functions[total.change.functions[0]].name]);
}

// Puts users' text into a cell.
using Quote = std::string (*)(const std::string& text);

std::string as_it_is(const std::string& text) { return text; }

std::vector<TextColumn> total_columns(const ComparisonView& view, Quote quote) {
  TextRows table({"Old", "New", "Change", "Change%"}, {"Event", "Limit", "Result"});
  const auto add = [&](const Comparison::Total& total, const std::string& limit,
                       std::string result) {
    const std::string name = subject_of(view.after.profile, total);
    if (total.is_noise) result += result.empty() ? "within noise" : ", within noise";
    table.add({with_commas(total.change.before.cost), with_commas(total.change.after.cost),
               signed_change(total.change), relative_change(total.change), quote(printable(name)),
               limit.empty() ? "" : quote(printable(limit)), result});
  };
  for (const Comparison::Verdict& verdict : view.comparison.verdicts) {
    add(verdict.total, verdict.limit, verdict.is_exceeded ? "EXCEEDED" : "ok");
  }
  for (const Comparison::Total& total : view.comparison.totals) {
    const auto is_it = [&](const Comparison::Verdict& verdict) {
      return verdict.total.event == total.event && verdict.total.change.functions.empty();
    };
    if (std::ranges::none_of(view.comparison.verdicts, is_it)) add(total, "", "");
  }
  table.drop_blank_columns();
  return std::move(table.columns);
}

const char* subject_noun(DifferenceSubject subject) {
  if (subject == DifferenceSubject::kFunction) return "function";
  return subject == DifferenceSubject::kCall ? "call" : "stack";
}

std::vector<TextColumn> change_columns(const ComparisonView& view, NameLength length, Quote quote) {
  const Profile& profile = view.after.profile;
  const std::vector<Change>& changes = view.comparison.changes.rows;
  std::string heading = subject_noun(view.request.subject);
  heading[0] = static_cast<char>(std::toupper(heading[0]));
  TextRows table({"Change", "Change%", "Old", "New", "Calls", "Per call"},
                 {"Why", heading, "Object"});
  const std::vector<std::string> labels = chain_labels(profile, changes, length);
  std::vector<StringId> paths;
  for (const Change& change : changes) {
    paths.push_back(profile.objects[profile.functions[change.functions.back()].object].path);
  }
  const std::vector<std::string> objects = path_labels(profile, paths, length);
  for (std::size_t row = 0; row < changes.size(); ++row) {
    const Change& change = changes[row];
    const auto& [functions, before, after] = change;
    table.add({signed_change(change), relative_change(change), with_commas(before.cost),
               with_commas(after.cost),
               before.calls ? from_to(with_commas(*before.calls), with_commas(*after.calls)) : "",
               before.calls ? from_to(per_call_text(before), per_call_text(after)) : "",
               explain(change), quote(labels[row]), paths[row] == 0 ? "" : quote(objects[row])});
  }
  table.columns.front().style = Style::kBold;
  table.columns.back().style = Style::kDim;
  for (const std::size_t optional : {2, 3, 5, 8}) table.columns[optional].is_optional = true;
  table.drop_blank_columns();
  return std::move(table.columns);
}

std::string changes_title(const ComparisonView& view, Quote quote) {
  const bool is_inclusive =
      view.request.order == Order::kInclusive || view.request.subject == DifferenceSubject::kCall;
  return format_text("{} {} by {}", is_inclusive ? "Inclusive" : "Self",
                     quote(printable(view.comparison.totals.front().event)),
                     subject_noun(view.request.subject));
}

// What the table of changes does not show.
std::vector<std::string> closing_sentences(const ComparisonView& view) {
  const Changes& changes = view.comparison.changes;
  const std::string one = subject_noun(view.request.subject);
  std::vector<std::string> sentences;
  if (changes.rows.empty() && changes.rows_left_out == 0) {
    sentences.push_back(format_text("No {} changed.", one));
  }
  if (changes.rows_left_out != 0) {
    sentences.push_back(
        format_text("... and {}. See more with -n N or --all.",
                    counted(changes.rows_left_out, "smaller change", "smaller changes")));
  }
  if (changes.rows_within_noise != 0) {
    sentences.push_back(
        format_text("{} only within the noise of sampling.",
                    counted(changes.rows_within_noise, one + " differs", one + "s differ")));
  }
  return sentences;
}

std::vector<std::string> both_caveats(const ComparisonView& view) {
  std::vector<std::string> caveats;
  for (const auto& [own, other] :
       {std::pair(&view.before, &view.after), std::pair(&view.after, &view.before)}) {
    for (const std::string& caveat : own->profile.caveats) {
      const bool is_shared = std::ranges::count(other->profile.caveats, caveat) != 0;
      if (!is_shared) caveats.push_back(printable(own->name + ": " + caveat));
      if (is_shared && own == &view.before) caveats.push_back(printable(caveat));
    }
  }
  return caveats;
}

}  // namespace

void write_text_comparison(const ComparisonView& view, const TextPage& page) {
  for (const auto& [label, named] :
       {std::pair("Old:", &view.before), std::pair("New:", &view.after)}) {
    const std::string& command = named->profile.command;
    page.write_line(page.fitted(printable(format_text("{}     {}{}{}", label, named->name,
                                                      command.empty() ? "" : ", of ", command))));
  }
  for (const std::string& caveat : both_caveats(view)) page.write_caveat(caveat);
  page.write_line();
  write_table(total_columns(view, as_it_is), page.medium, page.output);
  page.write_line();
  if (!view.comparison.changes.rows.empty()) {
    page.write_line(changes_title(view, as_it_is) + ':');
    write_table(change_columns(view, page.medium.names, as_it_is), page.medium, page.output);
  }
  for (const std::string& sentence : closing_sentences(view)) page.write_aside(sentence);
}

void write_markdown_comparison(const ComparisonView& view, const TextPage& page) {
  const Comparison::Total& total = view.comparison.totals.front();
  page.write_line(format_text("### {}: {}{}{}\n", markdown_code(printable(total.event)),
                              relative_change(total.change), total.is_noise ? ", within noise" : "",
                              view.comparison.exceeds_a_limit() ? ". A limit is exceeded" : ""));
  write_markdown_table(total_columns(view, markdown_code), page.output);
  if (!view.comparison.changes.rows.empty()) {
    page.write_line(format_text("\n{}:\n", changes_title(view, markdown_code)));
    write_markdown_table(change_columns(view, page.medium.names, markdown_code), page.output);
  }
  for (const std::string& sentence : closing_sentences(view)) page.write_line('\n' + sentence);
  for (const std::string& caveat : both_caveats(view))
    page.write_line("\nCaveat: " + markdown_code(caveat));
}

std::string describe_excess(const Profile& profile, const Comparison::Verdict& verdict) {
  const Change& change = verdict.total.change;
  return format_text("{} grew by {} ({}), past the limit '{}'.", subject_of(profile, verdict.total),
                     with_commas(change.size()), relative_change(change), verdict.limit);
}

}  // namespace callscope
