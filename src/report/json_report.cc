// Rows are written one at a time, each on a line: a tree's millions would not fit in a document.
#include "report/json_report.h"

#include <nlohmann/json.hpp>

#include "analysis/totals.h"

namespace callscope {
namespace {

// Pure ASCII, so it is safe on a terminal too. Bytes that are no UTF-8 become U+FFFD.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

class JsonReport {
 public:
  JsonReport(const Profile& profile, OutputFile& output)
      : profile_(profile), output_(output), json_of_string_(profile.strings.size()) {}

  void write(const Report& report) {
    output_.write(format_text(R"({{"command": {}, "event": {}, "total": {},)"
                              "\n\"events\": ",
                              json_string(profile_.command),
                              json_string(profile_.events[report.event].name), report.total));
    write_array(profile_.events, [&](const Event& event) { write_event(event); });
    output_.write(",\n\"caveats\": ");
    write_array(profile_.caveats,
                [&](const std::string& text) { output_.write(json_string(text)); });
    output_.write(",\n");
    if (report.neighbourhoods.empty()) {
      write_selection("rows", report.list);
    } else {
      output_.write("\"functions\": ");
      write_array(report.neighbourhoods, [&](const auto& each) { write_neighbourhood(each); });
      output_.write(format_text(",\n\"functions_left_out\": {}", report.neighbourhoods_left_out));
    }
    output_.write("}\n");
  }

 private:
  template <typename Items, typename WriteItem>
  void write_array(const Items& items, WriteItem write_item) {
    output_.write("[");
    for (const auto& item : items) {
      output_.write(&item == &items.front() ? "\n  " : ",\n  ");
      write_item(item);
    }
    output_.write("]");
  }

  void write_event(const Event& event) {
    const auto id = static_cast<EventId>(&event - profile_.events.data());
    output_.write(format_text(R"({{"name": {}, "description": {}, "accuracy": "{}", "total": {}}})",
                              json_string(event.name), json_string(event.description),
                              name_of(event.accuracy), total_cost(profile_, id)));
  }

  void write_selection(std::string_view key, const Selection& selection) {
    output_.write(format_text("\"{}\": ", key));
    write_array(selection.rows, [&](const CostRow& row) {
      open_row(row);
      output_.write("}");
    });
    output_.write(format_text(",\n\"{}_left_out\": {}", key, selection.rows_left_out));
    if (selection.self_left_out) {
      output_.write(format_text(", \"self_left_out\": {}", *selection.self_left_out));
    }
  }

  void write_neighbourhood(const Neighbourhood& neighbourhood) {
    open_row(neighbourhood.function);
    for (const auto& [key, list] : {std::pair("callers", &neighbourhood.callers),
                                    std::pair("callees", &neighbourhood.callees)}) {
      if (!*list) continue;
      output_.write(",\n");
      write_selection(key, **list);
    }
    output_.write("}");
  }

  // All of the row's object but the closing brace.
  void open_row(const CostRow& row) {
    row_text_.clear();
    if (row.depth != kNoId) add_number("depth", row.depth);
    if (row.function != kNoId) add_string("function", profile_.functions[row.function].name);
    if (row.object != kNoId) add_string("object", profile_.objects[row.object].path);
    if (row.file != kNoId) {
      add_string("file", row.file);
      if (row.line != kNoId) add_number("line", row.line);
    } else if (row.function != kNoId) {
      add_string("file", profile_.functions[row.function].file);
      add_number("line", profile_.functions[row.function].line);
    }
    if (row.process != kNoId) {
      add_number("pid", profile_.processes[row.process].pid);
      add_number("parent_pid", profile_.processes[row.process].parent_pid);
      add_string("command", profile_.processes[row.process].command);
    }
    if (row.thread != kNoId) {
      add_number("tid", profile_.threads[row.thread].tid);
      add_string("thread", profile_.threads[row.thread].name);
    }
    if (row.self) add_number("self", *row.self);
    if (row.inclusive) add_number("inclusive", *row.inclusive);
    if (row.calls) add_number("calls", *row.calls);
    output_.write(row_text_);
  }

  void add_member(std::string_view key, std::string_view value) {
    row_text_ += row_text_.empty() ? "{\"" : ", \"";
    row_text_ += key;
    row_text_ += "\": ";
    row_text_ += value;
  }

  void add_number(std::string_view key, std::uint64_t number) {
    add_member(key, std::to_string(number));
  }

  void add_string(std::string_view key, StringId id) {
    if (json_of_string_[id].empty()) json_of_string_[id] = json_string(profile_.strings[id]);
    add_member(key, json_of_string_[id]);
  }

  const Profile& profile_;
  OutputFile& output_;
  std::vector<std::string> json_of_string_;
  std::string row_text_;
};

}  // namespace

void write_json_report(const Profile& profile, const Report& report, OutputFile& output) {
  JsonReport(profile, output).write(report);
}

}  // namespace callscope
