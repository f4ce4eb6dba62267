#include "report/profile_view.h"

#include "analysis/estimated_stacks.h"
#include "analysis/inlined_functions.h"
#include "analysis/stack_filter.h"
#include "analysis/totals.h"
#include "profile/ranks.h"
#include "report/function_lookup.h"
#include "support/error.h"
#include "support/text.h"

namespace callscope {
namespace {

std::string any_of_names(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "'" : " or '") + name + "'";
  return text;
}

void apply_filters(const ProfileView& view, Profile& profile) {
  estimate_missing_stacks(profile);
  const std::vector<CostRow> functions = functions_that_ran(profile, 0);
  std::optional<std::vector<FunctionId>> focus;
  std::vector<FunctionId> ignored;
  for (const std::string& query : view.focus) {
    if (!focus) focus.emplace();
    for (const CostRow& row : find_functions(profile, functions, query)) {
      focus->push_back(row.function);
    }
  }
  for (const std::string& query : view.ignore) {
    const std::vector<CostRow> found = matching_functions(profile, functions, query);
    for (const CostRow& row : found) ignored.push_back(row.function);
    if (found.empty()) profile.caveats.push_back(format_text("No function '{}' ran.", query));
  }
  const std::uint64_t whole = total_cost(profile, 0);
  filter_stacks(profile, focus, ignored);
  std::string which = focus ? "through " + any_of_names(view.focus) : "";
  if (!view.ignore.empty()) {
    which += (focus ? " and not through " : "not through ") + any_of_names(view.ignore);
  }
  profile.caveats.push_back(
      format_text("Only stacks {} count: {} of all {}. Costs by line are estimates.", which,
                  percent_of(total_cost(profile, 0), whole), profile.events[0].name));
}

}  // namespace

void apply_view(const ProfileView& view, Profile& profile) {
  if (view.moves_costs()) forget_spreads(profile);
  if (view.exact_frames) drop_guessed_frames(profile);
  if (view.filters()) apply_filters(view, profile);
  if (view.separates_inlined) separate_inlined_functions(profile);
}

}  // namespace callscope
