#include "formats/callgrind_reader.h"

#include "analysis/call_graph.h"
#include "formats/callgrind_names.h"
#include "formats/callgrind_parts.h"
#include "support/text.h"

namespace callscope {
namespace {

class CallgrindReader {
 public:
  CallgrindReader(Profile& profile, Detail detail) : profile_(profile), detail_(detail) {}

  void read_line(std::string_view line, std::uint64_t bytes_read) {
    const char first = line.front();
    if (is_digit(first) || first == '+' || first == '-' || first == '*') {
      read_costs(CallgrindFields(line));
      assembler_.require_proportion(bytes_read);
    } else if (first != '#') {
      require_no_open_record();
      read_keyed_line(line);
    }
  }

  void finish() {
    require_no_open_record();
    parts_.finish();
    resolve_callees();
    if (parts_.producer() == Producer::kCallscope) remove_namesake_marks();
  }

  // True if, as in our own files, no cost is in two calls of one function.
  [[nodiscard]] bool counts_recursion_once() const {
    return has_recursion_marks_ || parts_.producer() == Producer::kCallscope;
  }

 private:
  using Name = CallgrindNames::Name;
  using Position = CallgrindParts::Position;
  using Producer = CallgrindParts::Producer;
  enum class Record { kSelf, kCall, kJump, kConditionalJump };

  // Whatever is not given is that of the current function.
  struct Target {
    std::optional<StringId> object;
    std::optional<StringId> file;
    std::optional<Name> function;
    Position position;
  };

  void require_no_open_record() const {
    if (record_ == Record::kSelf) return;
    throw Error("the line of costs after a call or a jump is missing. Is the file cut?");
  }

  void read_keyed_line(std::string_view line) {
    std::size_t length = 0;
    while (length < line.size() && line[length] >= 'a' && line[length] <= 'z') ++length;
    const std::string_view key = line.substr(0, length);
    const std::string_view rest = line.substr(length);
    if (rest.starts_with('=') && read_record(key, rest.substr(1))) return;
    if (rest.starts_with(':') && parts_.read_header(key, trimmed(rest.substr(1)))) return;
    if (line.starts_with("====")) return;  // Between the runs that Xdebug appends.
    throw Error("{} is no line of a Callgrind file. Correct or remove it.", excerpt(line));
  }

  bool read_record(std::string_view key, std::string_view value) {
    if (key == "cfn" || key == "jfn") {
      (key == "cfn" ? call_ : jump_).function = functions_.read(value);
    } else if (key == "calls") {
      open_call(CallgrindFields(value));
    } else if (key == "fi" || key == "fe") {
      file_ = files_.read(value).text;
    } else if (key == "cfi" || key == "cfl" || key == "jfi") {
      const StringId file = files_.read(value).text;
      if (!value.empty()) (key == "jfi" ? jump_ : call_).file = file;
    } else if (key == "cob") {
      call_.object = objects_.read(value).text;
    } else if (key == "fn") {
      name_ = functions_.read(value);
      file_ = own_file_ = latest_fl_;
      function_ = kNoId;
      call_ = jump_ = {};
    } else if (key == "fl") {
      file_ = latest_fl_ = files_.read(value).text;
    } else if (key == "ob") {
      object_ = objects_.read(value).text;
    } else if (key == "jump" || key == "jcnd") {
      open_jump(CallgrindFields(value), key == "jcnd");
    } else {
      return key == "frfn" || key == "rec";  // Callgrind's --mangle-names=no.
    }
    return true;
  }

  void open_call(CallgrindFields fields) {
    if (!call_.function) throw Error("'calls=' has no 'cfn=' before it. Add one.");
    record_ = Record::kCall;
    count_ = fields.number();
    call_.position = parts_.read_position(fields, position_);
  }

  // Callgrind writes `jcnd=taken/executed`, and its manual says `jcnd=executed taken`.
  void open_jump(CallgrindFields fields, bool is_conditional) {
    record_ = is_conditional ? Record::kConditionalJump : Record::kJump;
    count_ = executed_ = fields.number();
    if (is_conditional) {
      std::uint64_t& second = fields.take('/') ? executed_ : count_;
      second = fields.number();
    }
    if (count_ > executed_) throw Error("a jump is taken more often than it ran. Correct it.");
    jump_.position = parts_.read_position(fields, position_);
  }

  void read_costs(CallgrindFields fields) {
    if (parts_.enter_body()) self_row_ = kNoId;
    position_ = parts_.read_position(fields, position_);
    if (function_ == kNoId) enter_function();
    const Location here = location_of(function_, file_, position_);
    const Record record = std::exchange(record_, Record::kSelf);
    if (record == Record::kCall) return add_call(here, fields);
    if (record != Record::kSelf) add_jump(here, record == Record::kConditionalJump);
    if (fields.at_end()) return;
    if (self_row_ == kNoId || here != self_location_) {
      self_location_ = here;
      self_row_ = assembler_.self_row(assembler_.location(here));
    }
    parts_.add_self_costs(fields, assembler_.thread().self.costs, self_row_);
  }

  void add_call(const Location& site, CallgrindFields& fields) {
    const FunctionId callee = function_of(call_.object.value_or(object_),
                                          call_.file.value_or(file_), call_.function->text);
    // Other producers put the call's own position there.
    if (parts_.producer() == Producer::kCallgrind || parts_.producer() == Producer::kCallscope) {
      place_entry(callee, call_.position, Entry::kStated);
    }
    const std::uint32_t row = assembler_.call_row(assembler_.location(site), callee);
    CallEdges& calls = assembler_.thread().calls;
    if (parts_.counts_calls()) add_checked(calls.count[row], count_);
    has_recursion_marks_ |= call_.function->is_recursive;
    const bool is_recursive = call_.function->is_recursive || callee == function_;
    parts_.add_call_costs(fields, calls.costs, is_recursive ? kNoId : row);
    call_.object = call_.file = std::nullopt;
  }

  void add_jump(const Location& source, bool is_conditional) {
    const Target jump = std::exchange(jump_, {});
    const bool leaves_function = jump.function && jump.function->text != name_.text;
    if (detail_ != Detail::kInstructions || leaves_function) return;
    const LocationId from = assembler_.location(source);
    const std::uint32_t row = assembler_.jump_row(
        from,
        assembler_.location(location_of(function_, jump.file.value_or(file_), jump.position)));
    JumpEdges& jumps = assembler_.thread().jumps;
    add_checked(jumps.taken[row], count_);
    add_checked(jumps.not_taken[row], executed_ - count_);
    if (is_conditional) jumps.conditional[row] = 1;
  }

  // Only a record makes a function, since yappi defines all names first, under no file of theirs.
  void enter_function() {
    if (name_.text == 0) name_ = functions_.read("");
    function_ = function_of(object_, own_file_, name_.text);
    has_records_[function_] = true;
    // Its first record need not be at its entry, so the address stays unknown.
    place_entry(function_, {0, file_ == own_file_ ? position_.line : 0}, Entry::kGuessed);
  }

  FunctionId function_of(StringId object, StringId file, StringId name) {
    // Cachegrind repeats a function under each file that was inlined into it.
    const StringId telling_file = parts_.producer() == Producer::kCachegrind ? 0 : file;
    const auto [entry, is_new] =
        function_ids_.try_emplace({object, telling_file, name}, function_ids_.size());
    if (is_new) {
      profile_.functions.push_back(
          {.name = name, .object = assembler_.object({.path = object}), .file = file});
      has_records_.push_back(false);
      entries_.push_back(Entry::kUnknown);
    }
    return entry->second;
  }

  enum class Entry : std::uint8_t { kUnknown, kGuessed, kStated };
  void place_entry(FunctionId function, Position position, Entry quality) {
    if (entries_[function] >= quality) return;
    entries_[function] = quality;
    profile_.functions[function].address = position.address;
    profile_.functions[function].line = line_of(position);
  }

  // Producers write -1 and the like where they know no line.
  static std::uint32_t line_of(Position position) {
    return position.line < kNoId ? static_cast<std::uint32_t>(position.line) : 0;
  }

  [[nodiscard]] Location location_of(FunctionId function, StringId file, Position position) const {
    if (detail_ == Detail::kFunctions) return {.function = function};
    return {.address = detail_ == Detail::kInstructions ? position.address : 0,
            .function = function,
            .file = file,
            .line = line_of(position)};
  }

  // Some producers leave out a callee's object or file, so that it seems to be another function.
  void resolve_callees() {
    absl::flat_hash_map<StringId, FunctionId> only_one_named;
    for (FunctionId id = 0; id < has_records_.size(); ++id) {
      if (!has_records_[id]) continue;
      const auto [entry, is_new] = only_one_named.try_emplace(profile_.functions[id].name, id);
      if (!is_new) entry->second = kNoId;
    }
    for (Thread& thread : profile_.threads) {
      for (FunctionId& callee : thread.calls.callee) {
        if (has_records_[callee]) continue;
        const auto found = only_one_named.find(profile_.functions[callee].name);
        if (found != only_one_named.end() && found->second != kNoId) callee = found->second;
      }
    }
  }

  // See CallgrindKeys::name_of().
  void remove_namesake_marks() {
    for (Function& function : profile_.functions) {
      const std::string_view name = profile_.strings[function.name];
      if (!name.ends_with(']')) continue;
      const std::string mark = format_text(
          " [{}+{:#x}]", base_name(profile_.strings[profile_.objects[function.object].path]),
          function.address);
      if (!name.ends_with(mark)) continue;
      function.name = profile_.strings.intern(name.substr(0, name.size() - mark.size()));
    }
  }

  Profile& profile_;
  Detail detail_;
  ProfileAssembler assembler_{profile_};
  CallgrindParts parts_{profile_, assembler_};
  CallgrindNames objects_{profile_.strings, CallgrindNames::Kind::kPath};
  CallgrindNames files_{profile_.strings, CallgrindNames::Kind::kPath};
  CallgrindNames functions_{profile_.strings, CallgrindNames::Kind::kFunction};
  absl::flat_hash_map<std::tuple<StringId, StringId, StringId>, FunctionId> function_ids_;
  std::vector<bool> has_records_;  // By function.
  std::vector<Entry> entries_;     // By function.
  bool has_recursion_marks_ = false;

  // What the lines so far have set.
  StringId object_ = 0;
  StringId latest_fl_ = 0;
  StringId own_file_ = 0;
  StringId file_ = 0;
  Name name_;
  FunctionId function_ = kNoId;  // None until it has a record.
  Position position_;
  Record record_ = Record::kSelf;  // What the next line of costs is.
  Target call_;
  Target jump_;
  std::uint64_t count_ = 0;
  std::uint64_t executed_ = 0;

  // Most lines add to the same row as the one before, unless every instruction is kept.
  Location self_location_;
  std::uint32_t self_row_ = kNoId;
};

// Returns whether the file counts recursion once.
bool read_callgrind_records(InputFile& input, Detail detail, Profile& profile) {
  CallgrindReader reader(profile, detail);
  LineReader lines(input);
  lines.for_each([&](std::string_view line) { reader.read_line(line, lines.bytes_read()); });
  lines.blame_line([&] { reader.finish(); });
  return reader.counts_recursion_once();
}

}  // namespace

Profile read_callgrind(InputFile& input, Detail detail) {
  Profile profile;
  if (!read_callgrind_records(input, detail, profile)) limit_costs_in_cycles(profile);
  return profile;
}

}  // namespace callscope
