#include "report/json_report.h"

#include "report/json_members.h"
#include "report/rank_figures.h"

namespace callscope {
namespace {

void write_extra_members(const ExtraColumn& column, std::size_t row, JsonWriter& json) {
  const std::optional<long double> value = column.values[row];
  json.key(column.key);
  if (!value) {
    json.literal("null");
  } else if (column.kind == ExtraColumn::Kind::kCount) {
    json.number(static_cast<std::uint64_t>(*value));
  } else {
    json.real(static_cast<double>(*value));
  }
  if (column.few_samples_key.empty()) return;
  json.key(column.few_samples_key).boolean(column.has_few_samples[row]);
}

using WriteMore = std::function<void(const CostRow&)>;

void write_selection(const Profile& profile, const std::string& key, const Selection& selection,
                     JsonWriter& json, const WriteMore& write_more = {}) {
  json.key(key).objects(selection.rows, [&](const CostRow& row) {
    write_row_members(profile, row, json);
    if (write_more) write_more(row);
  });
  json.key(key + "_left_out").number(selection.rows_left_out);
  if (selection.self_left_out) json.key("self_left_out").number(*selection.self_left_out);
}

}  // namespace

void write_json_report(const Profile& profile, const Report& report, OutputFile& output) {
  JsonWriter json(output);
  const auto write_spreads = [&](const CostRow& row) {
    if (report.spreads) write_spread_members(*report.spreads, row.function, json);
  };
  json.object([&] {
    write_summary_members(profile, report.event, json);
    write_rank_members(profile, report.event, json);
    if (report.neighbourhoods.empty()) {
      std::size_t number = 0;
      return write_selection(profile, "rows", report.list, json, [&](const CostRow& row) {
        for (const auto& column : report.extra_columns) write_extra_members(column, number, json);
        write_spreads(row);
        ++number;
      });
    }
    json.key("functions").objects(report.neighbourhoods, [&](const Neighbourhood& each) {
      write_row_members(profile, each.function, json);
      write_spreads(each.function);
      if (each.callers) write_selection(profile, "callers", *each.callers, json);
      if (each.callees) write_selection(profile, "callees", *each.callees, json);
    });
    json.key("functions_left_out").number(report.neighbourhoods_left_out);
  });
}

}  // namespace callscope
