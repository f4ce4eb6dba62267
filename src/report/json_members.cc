#include "report/json_members.h"

#include "analysis/totals.h"

namespace callscope {

void write_summary_members(const Profile& profile, EventId event, JsonWriter& json) {
  json.key("command").text(profile.command);
  json.key("event").text(profile.events[event].name);
  json.key("total").number(total_cost(profile, event));
  json.key("events").objects(profile.events, [&](const Event& each) {
    json.key("name").text(each.name);
    json.key("description").text(each.description);
    json.key("accuracy").text(name_of(each.accuracy));
    json.key("unit").text(each.unit);
    json.key("total").number(total_cost(profile, EventId(&each - profile.events.data())));
  });
  json.key("caveats").texts(profile.caveats);
}

void write_row_members(const Profile& profile, const CostRow& row, JsonWriter& json) {
  const auto add_text = [&](const char* key, StringId id) {
    json.key(key).text(profile.strings[id]);
  };
  if (row.depth != kNoId) json.key("depth").number(row.depth);
  if (row.cycle != kNoId) json.key("cycle").number(row.cycle);
  const Function* function = row.function == kNoId ? nullptr : &profile.functions[row.function];
  if (function != nullptr) {
    add_text("function", function->name);
    if (function->kind == FunctionKind::kInlined) json.key("inlined").boolean(true);
  }
  if (row.object != kNoId) add_text("object", profile.objects[row.object].path);
  if (row.file != kNoId) {
    add_text("file", row.file);
    if (row.line != kNoId) json.key("line").number(row.line);
  } else if (function != nullptr) {
    add_text("file", function->file);
    json.key("line").number(function->line);
  }
  if (row.process != kNoId) {
    json.key("pid").number(profile.processes[row.process].pid);
    json.key("parent_pid").number(profile.processes[row.process].parent_pid);
    add_text("command", profile.processes[row.process].command);
  }
  if (row.thread != kNoId) {
    json.key("tid").number(profile.threads[row.thread].tid);
    add_text("thread", profile.threads[row.thread].name);
  }
  if (row.self) json.key("self").number(*row.self);
  if (row.inclusive) json.key("inclusive").number(*row.inclusive);
  if (row.calls) json.key("calls").number(*row.calls);
}

}  // namespace callscope
