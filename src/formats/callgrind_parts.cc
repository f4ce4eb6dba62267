#include "formats/callgrind_parts.h"

#include <algorithm>

#include "analysis/derived_events.h"
#include "analysis/totals.h"
#include "formats/foreign_events.h"
#include "support/text.h"

namespace callscope {
namespace {

constexpr std::string_view kCaveatDescription = "Caveat: ";
constexpr std::string_view kEventDetails = "Event: ";

// Some producers put other things than a number there, which costs nothing but the label.
std::uint32_t id_or_zero(std::string_view text) {
  return static_cast<std::uint32_t>(std::strtoul(std::string(text).c_str(), nullptr, 10));
}

}  // namespace

std::string description_lines(const Profile& profile) {
  std::string lines;
  for (const std::string& caveat : profile.caveats) {
    lines += format_text("desc: {}{}\n", kCaveatDescription, printable(caveat));
  }
  for (const Event& event : profile.events) {
    const Event assumed = foreign_event(event.name, Accuracy::kExact);
    if (event.accuracy == assumed.accuracy && event.unit.empty()) continue;
    lines += format_text("desc: {}{} {} {} {}\n", kEventDetails, event_word(event),
                         name_of(event.accuracy), event.period, printable(event.unit));
  }
  return lines;
}

bool CallgrindParts::read_header(std::string_view key, std::string_view value) {
  if (key == "totals" || key == "summary") {
    read_totals(key, value);
    return true;
  }
  if (key == "event") {
    read_event(value);
    return true;
  }
  constexpr std::string_view kKeys = " version creator pid cmd part thread desc positions events ";
  if (kKeys.find(format_text(" {} ", key)) == std::string_view::npos) return false;
  if (is_in_body_ || (key == "part" && !early_totals_.empty())) end_part();
  if (!std::exchange(has_header_, true) && (key == "desc" || key == "cmd")) {
    producer_ = Producer::kCachegrind;
  }
  if (key == "version") read_version(value);
  if (key == "pid") process_.pid = id_or_zero(value);
  if (key == "thread") tid_ = id_or_zero(value);
  if (key == "desc") read_description(value);
  if (key == "events") read_events(value);
  if (key == "events" && producer_ == Producer::kCallscope) missing_end_ = "totals";
  if (key == "cmd") {
    process_.command = profile_.strings.intern(value);
    if (profile_.command.empty()) profile_.command = value;
  }
  if (key == "positions") read_positions(value);
  if (key == "creator" ||
      (producer_ == Producer::kCachegrind && key != "desc" && key != "cmd" && key != "events")) {
    producer_ = value.starts_with("callgrind-")   ? Producer::kCallgrind
                : value.starts_with("callscope-") ? Producer::kCallscope
                : value.starts_with("xdebug")     ? Producer::kXdebug
                                                  : Producer::kOther;
    missing_end_ = {};
  }
  return true;
}

// The meaning of `summary:` varies. Cachegrind's is the sum, Xdebug's has the peak memory, and
// Callgrind's may count a block more.
void CallgrindParts::read_totals(std::string_view key, std::string_view value) {
  const bool is_sum = key == "totals" || looks_like_cachegrind();
  if (is_sum && (is_in_body_ || missing_end_ == key)) {
    check_totals(key, value);
  } else if (key == "totals") {
    early_totals_ = value;
  }
  has_totals_ = true;
  if (is_sum) {
    missing_end_ = {};
  } else if (producer_ == Producer::kCallgrind || producer_ == Producer::kCallscope) {
    missing_end_ = "totals";
  }
}

bool CallgrindParts::looks_like_cachegrind() const {
  return producer_ == Producer::kCachegrind && !has_calls(profile_);
}

void CallgrindParts::read_version(std::string_view value) {
  if (value != "1" && !value.starts_with("0") && !value.starts_with("1.")) {
    throw Error("its format has version {}, and callscope reads version 1. Use a newer callscope.",
                excerpt(value));
  }
}

void CallgrindParts::read_description(std::string_view value) {
  if (value == kUncountedDescription) counts_calls_ = false;
  if (value.starts_with(kCaveatDescription)) {
    profile_.caveats.emplace_back(value.substr(kCaveatDescription.size()));
  } else if (value.starts_with(kEventDetails)) {
    value.remove_prefix(kEventDetails.size());
    event_details_[std::string(CallgrindFields(value).word())] = value;
  }
  // Other files that start like Cachegrind's, such as hand-written ones, may lack the summary.
  const bool is_from_a_tool = value.starts_with("I1 cache:") || value == kCachegrindCreator;
  if (producer_ == Producer::kCachegrind && is_from_a_tool) missing_end_ = "summary";
}

void CallgrindParts::read_positions(std::string_view value) {
  position_kinds_.clear();
  for (CallgrindFields fields(value); !fields.at_end();) {
    const std::string_view word = fields.word();
    if (word != "instr" && word != "line" && word != "bb") {
      throw Error("{} is no position. The format has instr, bb and line.", excerpt(word));
    }
    position_kinds_.push_back(word == "line"    ? PositionKind::kLine
                              : word == "instr" ? PositionKind::kAddress
                                                : PositionKind::kBlock);
  }
  if (position_kinds_.empty()) throw Error("'positions:' names nothing. Is the file cut?");
}

void CallgrindParts::read_events(std::string_view value) {
  columns_.clear();
  for (CallgrindFields fields(value); !fields.at_end();) {
    const std::string_view name = fields.word();
    // pprof's names are like "cpu(ms)", and Xdebug's like "Time_(10ns)".
    const bool is_from_pprof = name.ends_with(')') && name.find("_(") == std::string_view::npos;
    const std::size_t event = assembler_.event(
        foreign_event(name, is_from_pprof ? Accuracy::kSampled : Accuracy::kExact));
    if (std::ranges::count(columns_, event, &Column::event) != 0) {
      throw Error("the event {} is there twice. Rename one.", excerpt(name));
    }
    columns_.push_back({event});
  }
  if (columns_.empty()) throw Error("'events:' names nothing. Is the file cut?");
}

// "Ir : Long name", "Sum = Ir + 10 * Dr", or both. A name may hold a colon, as "cycles:u" does.
void CallgrindParts::read_event(std::string_view value) {
  std::size_t colon = value.find(" :");
  colon = colon == std::string_view::npos ? value.find(':') : colon + 1;
  const std::string_view definition = value.substr(0, colon);
  const std::size_t equals = definition.find('=');
  const std::string name(trimmed(definition.substr(0, equals)));
  if (colon != std::string_view::npos) long_names_[name] = trimmed(value.substr(colon + 1));
  if (equals != std::string_view::npos && !name.empty()) {
    formulas_.emplace_back(name, trimmed(definition.substr(equals + 1)));
  }
}

bool CallgrindParts::begin_body() {
  if (columns_.empty()) throw Error("a record comes before the 'events:' line. Add one.");
  assembler_.select_thread(process_, tid_, 0, false);
  return is_in_body_ = true;
}

void CallgrindParts::end_part() {
  if (!missing_end_.empty()) {
    throw Error(
        "the file is cut short: the '{}:' line is missing. Copy it again or record it anew.",
        missing_end_);
  }
  if (!early_totals_.empty()) check_totals("totals", std::exchange(early_totals_, {}));
  for (Column& column : columns_) column.sum = 0;
  is_in_body_ = false;
}

void CallgrindParts::check_totals(std::string_view key, std::string_view value) const {
  CallgrindFields fields(value);
  for (const Column& column : columns_) {
    // Costs below zero were left out of the sum, as a caveat will say.
    if (negative_sums_.contains(column.event)) return;
    const std::uint64_t stated = fields.at_end() ? 0 : fields.number();
    if (stated == column.sum) continue;
    throw Error(
        "'{}:' states {} {}, but the records add up to {}. Copy the file again, or correct that "
        "line if you edited it.",
        key, with_commas(stated), profile_.events[column.event].name, with_commas(column.sum));
  }
}

void CallgrindParts::add_self_costs(CallgrindFields& fields, CostColumns& costs,
                                    std::uint32_t row) {
  for (Column& column : columns_) {
    if (fields.at_end()) return;
    if (fields.take('-')) {
      add_checked(negative_sums_[column.event], fields.number());
      continue;
    }
    const std::uint64_t cost = fields.number();
    add_checked(column.sum, cost);
    add_checked(costs[column.event][row], cost);
  }
  if (!fields.at_end()) refuse_surplus_costs();
}

void CallgrindParts::add_call_costs(CallgrindFields& fields, CostColumns& costs,
                                    std::uint32_t row) {
  for (const Column& column : columns_) {
    if (fields.at_end()) return;
    const bool is_negative = fields.take('-');
    const std::uint64_t cost = fields.number();
    if (!is_negative && row != kNoId) add_checked(costs[column.event][row], cost);
  }
  if (!fields.at_end()) refuse_surplus_costs();
}

void CallgrindParts::refuse_surplus_costs() const {
  throw Error("it has more costs than the {} of 'events:'. Check that line and 'positions:'.",
              counted(columns_.size(), "event", "events"));
}

void CallgrindParts::finish() {
  if (columns_.empty()) throw Error("the 'events:' line is missing. Is the file cut?");
  end_part();
  if (!has_totals_ && (looks_like_cachegrind() || producer_ == Producer::kXdebug)) {
    profile_.caveats.emplace_back(
        "The file lacks the 'summary:' line that ends its kind. It may be cut.");
  }
  for (const auto& [event, sum] : negative_sums_) {
    profile_.caveats.push_back(negative_costs_caveat(profile_.events[event], sum));
  }
  for (const auto& [name, formula] : formulas_) {
    if (std::ranges::count(profile_.events, name, &Event::name) != 0) continue;
    try {
      add_sum_event(profile_, name, formula);
    } catch (const Error&) {
      profile_.caveats.push_back(
          format_text("The event {} = {} cannot be derived.", name, formula));
    }
  }
  describe_events();
}

void CallgrindParts::describe_events() {
  for (Event& event : profile_.events) {
    if (long_names_.contains(event.name)) event.description = long_names_[event.name];
    if (!event_details_.contains(event.name)) continue;
    CallgrindFields details(event_details_[event.name]);
    details.word();
    const std::string_view word = details.word();
    for (const Accuracy accuracy : {Accuracy::kExact, Accuracy::kSimulated, Accuracy::kSampled}) {
      if (word == name_of(accuracy)) event.accuracy = accuracy;
    }
    event.period = std::strtoull(std::string(details.word()).c_str(), nullptr, 10);
    event.unit = details.word();
  }
}

}  // namespace callscope
