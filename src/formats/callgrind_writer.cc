#include "formats/callgrind_writer.h"

#include <algorithm>

#include "analysis/grouping.h"
#include "analysis/totals.h"
#include "formats/callgrind_keys.h"
#include "formats/callgrind_parts.h"
#include "formats/foreign_events.h"
#include "support/text.h"

namespace callscope {
namespace {

using SourceLine = CallgrindKeys::SourceLine;

// The format's name compression: "(7) name" the first time, and "(7)" from then on.
class NameTable {
 public:
  explicit NameTable(bool compresses) : compresses_(compresses) {}

  void append(std::string& text, std::string_view key, std::string_view name) {
    const std::size_t known = names_.size();
    const StringId id = names_.intern(name.find_first_not_of(' ') == name.npos ? "???" : name);
    text += key;
    if (!compresses_ && !starts_like_id(name)) {
      text += '=' + printable(names_[id]) + '\n';
      return;
    }
    text += "=(";
    append_number(text, id);
    text += ')';
    if (id == known) text += ' ' + printable(names_[id]);
    text += '\n';
  }

 private:
  bool compresses_;
  StringTable names_;
};

struct Position {
  std::uint64_t address = 0;
  std::uint32_t line = 0;
};

class BodyWriter {
 public:
  BodyWriter(const Profile& profile, const CallgrindStyle& style)
      : profile_(profile),
        style_(style),
        sums_(sum_threads(profile)),
        keys_(profile, sums_),
        calls_from_(sums_.calls.site, profile.locations.size()),
        jumps_from_(sums_.jumps.source, profile.locations.size()) {}

  // `locations` are the function's own. The text is valid until the next call.
  std::string_view function_text(FunctionId function, std::span<const LocationId> locations) {
    text_.clear();
    function_ = function;
    for (const LocationId id : locations) {
      const auto has_cost = [id](const auto& costs) { return costs[id] != 0; };
      const Location& location = profile_.locations[id];
      if (std::any_of(sums_.self.begin(), sums_.self.end(), has_cost)) {
        enter_file(keys_.line_of(location).file);
        append_costs({location.address, keys_.line_of(location).line}, sums_.self, id);
      }
      for (const std::uint32_t edge : jumps_from_[id]) {
        if (style_.has_jumps) append_jump(location, edge);
      }
      for (const std::uint32_t edge : calls_from_[id]) append_call(location, edge);
    }
    return text_;
  }

 private:
  // Readers disagree on which file holds after `fn=`, so each function names its own.
  void begin_function() {
    text_ += '\n';
    const ObjectId object = profile_.functions[function_].object;
    if (std::exchange(object_, object) != object) append_object("ob", object);
    file_ = keys_.entry_of(function_).file;
    files_.append(text_, "fl", keys_.path_of(file_));
    functions_.append(text_, "fn", keys_.name_of(function_));
    previous_.reset();
  }

  void enter_file(StringId file) {
    if (text_.empty()) begin_function();
    if (std::exchange(file_, file) == file) return;
    const bool is_own = file == keys_.entry_of(function_).file;
    files_.append(text_, is_own ? "fe" : "fi", keys_.path_of(file));
  }

  void append_object(std::string_view key, ObjectId object) {
    objects_.append(text_, key, profile_.strings[profile_.objects[object].path]);
  }

  // Appends "+3", "-3" or "*" if `value` is that near to `base`.
  bool append_relative(std::uint64_t value, std::uint64_t base) {
    constexpr std::uint64_t kNear = 100;
    const std::uint64_t distance = std::max(value, base) - std::min(value, base);
    if (distance >= kNear || !style_.compresses_positions) return false;
    text_ += distance == 0 ? '*' : (value > base ? '+' : '-');
    if (distance != 0) append_number(text_, distance);
    return true;
  }

  void append_position(Position position) {
    if (style_.has_addresses &&
        (!previous_ || !append_relative(position.address, previous_->address))) {
      text_ += "0x";
      append_number(text_, position.address, 16);
    }
    if (style_.has_addresses && style_.has_lines) text_ += ' ';
    if (style_.has_lines && (!previous_ || !append_relative(position.line, previous_->line))) {
      append_number(text_, position.line);
    }
  }

  void append_costs(Position position, const CostColumns& columns, std::size_t row) {
    append_position(position);
    previous_ = position;
    for (const std::vector<std::uint64_t>& costs : columns) {
      text_ += ' ';
      append_number(text_, costs[row]);
    }
    text_ += '\n';
  }

  void append_target(Position target) {
    text_ += ' ';
    append_position(target);
    text_ += '\n';
  }

  void append_call(const Location& site, std::size_t edge) {
    const CallEdges& calls = sums_.calls;
    if (calls.count[edge] == 0 && has_call_counts_ && !style_.calls_of_open_edges) return;
    const SourceLine source = keys_.call_line_of(site);
    enter_file(source.file);
    const Function& callee = profile_.functions[calls.callee[edge]];
    const SourceLine entry = keys_.entry_of(calls.callee[edge]);
    if (callee.object != object_) append_object("cob", callee.object);
    if (entry.file != file_) files_.append(text_, "cfi", keys_.path_of(entry.file));
    functions_.append(text_, "cfn", keys_.name_of(calls.callee[edge]));
    text_ += "calls=";
    append_number(
        text_, calls.count[edge] != 0 ? calls.count[edge] : style_.calls_of_open_edges.value_or(1));
    append_target({callee.address, entry.line});
    append_costs({site.address, source.line}, calls.costs, edge);
  }

  void append_jump(const Location& source, std::size_t edge) {
    const JumpEdges& jumps = sums_.jumps;
    const Location& target = profile_.locations[jumps.target[edge]];
    const SourceLine target_line = keys_.line_of(target);
    enter_file(keys_.line_of(source).file);
    if (target_line.file != file_) files_.append(text_, "jfi", keys_.path_of(target_line.file));
    if (target.function != function_) {
      functions_.append(text_, "jfn", keys_.name_of(target.function));
    }
    const bool is_conditional = jumps.conditional[edge] != 0;
    text_ += is_conditional ? "jcnd=" : "jump=";
    append_number(text_, jumps.taken[edge]);
    if (is_conditional) {
      text_ += '/';
      append_number(text_, jumps.taken[edge] + jumps.not_taken[edge]);
    }
    append_target({target.address, target_line.line});
    append_costs({source.address, keys_.line_of(source).line}, {}, 0);
  }

  const Profile& profile_;
  const CallgrindStyle& style_;
  const bool has_call_counts_ = has_call_counts(profile_);
  const SummedThreads sums_;
  const CallgrindKeys keys_;
  Grouping calls_from_;
  Grouping jumps_from_;
  NameTable objects_{style_.compresses_names};
  NameTable files_{style_.compresses_names};
  NameTable functions_{style_.compresses_names};
  std::string text_;

  // What a reader has in mind at this point of the file.
  ObjectId object_ = kNoId;
  FunctionId function_ = kNoId;
  StringId file_ = 0;
  std::optional<Position> previous_;
};

// `events:` comes last, because some readers take it for the end of the header.
std::string header_of(const Profile& profile, const CallgrindStyle& style) {
  std::string header = "\n";
  if (!style.continues_file) {
    header = "# callgrind format\nversion: 1\ncreator: callscope-" CALLSCOPE_VERSION "\n";
    if (style.pid != 0 || !profile.processes.empty()) {
      header +=
          format_text("pid: {}\n", style.pid != 0 ? style.pid : profile.processes.front().pid);
    }
    header += format_text("cmd: {}\n", printable(profile.command));
  }
  header += format_text("part: {}\n", style.part);
  if (style.thread != 0) header += format_text("thread: {}\n", style.thread);
  header += '\n';
  for (const std::string& line : style.descriptions) header += format_text("desc: {}\n", line);
  header += description_lines(profile);
  if (!has_call_counts(profile) && has_calls(profile) && !style.calls_of_open_edges) {
    header += format_text("desc: {}\n", kUncountedDescription);
  }
  header += format_text("desc: Trigger: {}\n\npositions:{}{}\n", printable(style.trigger),
                        style.has_addresses ? " instr" : "", style.has_lines ? " line" : "");
  std::string names;
  for (const Event& event : profile.events) {
    const std::string name = event_word(event);
    if (!event.description.empty() && style.describes_events) {
      header += format_text("event: {} : {}\n", name, printable(event.description));
    }
    names += ' ' + name;
  }
  return header + format_text("events:{}\nsummary:{}\n", names, event_totals(profile));
}

}  // namespace

void write_callgrind_part(const Profile& profile, const CallgrindStyle& style, OutputFile& output) {
  output.write(header_of(profile, style));
  std::vector<FunctionId> function_of;
  function_of.reserve(profile.locations.size());
  for (const Location& location : profile.locations) function_of.push_back(location.function);
  Grouping locations_of(function_of, profile.functions.size());
  BodyWriter body(profile, style);
  for (FunctionId function = 0; function < profile.functions.size(); ++function) {
    const std::span<LocationId> locations = locations_of[function];
    std::sort(locations.begin(), locations.end(), [&](LocationId left, LocationId right) {
      return profile.locations[left].address < profile.locations[right].address;
    });
    output.write(body.function_text(function, locations));
  }
  output.write(format_text("\ntotals:{}\n", event_totals(profile)));
}

}  // namespace callscope
