#include "report/comparison_output.h"
#include "report/json_members.h"

namespace callscope {
namespace {

void write_change_members(const Profile& profile, const Change& change, JsonWriter& json) {
  if (!change.functions.empty()) {
    const FunctionId function = change.functions.back();
    write_row_members(profile, {.function = function, .object = profile.functions[function].object},
                      json);
  }
  json.key("old").number(change.before.cost);
  json.key("new").number(change.after.cost);
  json.key("change").literal((change.after.cost < change.before.cost ? "-" : "") +
                             std::to_string(change.size()));
  if (!change.before.calls) return;
  json.key("old_calls").number(*change.before.calls);
  json.key("new_calls").number(*change.after.calls);
  json.key("why").text(explain(change));
}

void write_total_members(const Profile& profile, const Comparison::Total& total, JsonWriter& json) {
  json.key("event").text(total.event);
  write_change_members(profile, total.change, json);
  json.key("within_noise").boolean(total.is_noise);
}

}  // namespace

void write_json_comparison(const ComparisonView& view, OutputFile& output) {
  const Profile& profile = view.after.profile;
  const Comparison& comparison = view.comparison;
  JsonWriter json(output);
  const auto write_name = [&](FunctionId id) {
    json.text(profile.strings[profile.functions[id].name]);
  };
  json.object([&] {
    write_total_members(profile, comparison.totals.front(), json);
    json.key("old_caveats").texts(view.before.profile.caveats);
    json.key("new_caveats").texts(profile.caveats);
    json.key("events").objects(
        comparison.totals, [&](const auto& total) { write_total_members(profile, total, json); });
    json.key("limits").objects(comparison.verdicts, [&](const Comparison::Verdict& verdict) {
      json.key("limit").text(verdict.limit);
      write_total_members(profile, verdict.total, json);
      json.key("exceeded").boolean(verdict.is_exceeded);
    });
    json.key("rows").objects(comparison.changes.rows, [&](const Change& change) {
      if (view.request.subject == DifferenceSubject::kStack) {
        json.key("stack").array(change.functions, write_name);
      } else if (view.request.subject == DifferenceSubject::kCall) {
        json.key("caller");
        write_name(change.functions.front());
      }
      write_change_members(profile, change, json);
    });
    json.key("rows_left_out").number(comparison.changes.rows_left_out);
    json.key("rows_within_noise").number(comparison.changes.rows_within_noise);
  });
}

}  // namespace callscope
