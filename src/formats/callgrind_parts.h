#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/callgrind_fields.h"
#include "profile/assembler.h"

namespace callscope {

// `desc:` lines by which callscope's files keep what the format has no field for.
inline constexpr std::string_view kUncountedDescription = "Calls: not counted, and written as 1";
inline constexpr std::string_view kCachegrindCreator = "Creator: callscope";
// Those for the caveats, and for each event's accuracy, period and unit.
std::string description_lines(const Profile& profile);

// Written plainly, a name such as "(1) x" would be read as one with an id.
inline bool starts_like_id(std::string_view name) {
  return name.size() > 1 && name[0] == '(' && is_digit(name[1]);
}

// The `key: value` lines of a Callgrind or Cachegrind file: what the columns of each part mean,
// whose costs they are, and whether they add up to the totals that the file states. Throws Error.
class CallgrindParts {
 public:
  enum class Producer { kOther, kCallgrind, kCallscope, kCachegrind, kXdebug };
  struct Position {
    std::uint64_t address = 0;
    std::uint64_t line = 0;
  };

  CallgrindParts(Profile& profile, ProfileAssembler& assembler)
      : profile_(profile), assembler_(assembler) {}

  // Returns false for a key that the format does not have.
  bool read_header(std::string_view key, std::string_view value);
  // Before each record. Returns true if it is the first of its part.
  bool enter_body() { return !is_in_body_ && begin_body(); }
  // At the end of the file. Leaves the events complete.
  void finish();

  // Takes as many position fields as the part has, or as are left.
  Position read_position(CallgrindFields& fields, Position base) const {
    for (const PositionKind kind : position_kinds_) {
      if (fields.at_end()) break;
      if (kind == PositionKind::kLine) {
        base.line = fields.position(base.line);
      } else if (kind == PositionKind::kAddress) {
        base.address = fields.position(base.address);
      } else {
        fields.position(0);
      }
    }
    return base;
  }
  // These take the rest of a line, and add it to `row`.
  void add_self_costs(CallgrindFields& fields, CostColumns& costs, std::uint32_t row);
  void add_call_costs(CallgrindFields& fields, CostColumns& costs, std::uint32_t row);

  [[nodiscard]] Producer producer() const { return producer_; }
  [[nodiscard]] bool counts_calls() const { return counts_calls_; }

 private:
  enum class PositionKind { kAddress, kLine, kBlock };
  struct Column {
    std::size_t event;
    std::uint64_t sum = 0;
  };

  bool begin_body();
  void end_part();
  void read_totals(std::string_view key, std::string_view value);
  [[nodiscard]] bool looks_like_cachegrind() const;
  void read_version(std::string_view value);
  void read_description(std::string_view value);
  void read_positions(std::string_view value);
  void read_events(std::string_view value);
  void read_event(std::string_view value);
  void check_totals(std::string_view key, std::string_view value) const;
  void describe_events();
  [[noreturn]] void refuse_surplus_costs() const;

  Profile& profile_;
  ProfileAssembler& assembler_;
  Producer producer_ = Producer::kOther;
  bool has_header_ = false;
  bool is_in_body_ = false;
  bool counts_calls_ = true;
  std::string_view missing_end_;  // The key of the line that must close this part, if any.
  std::string early_totals_;      // Stated before the records of this part.
  bool has_totals_ = false;
  Process process_;
  std::uint32_t tid_ = 0;
  std::vector<PositionKind> position_kinds_{PositionKind::kLine};
  std::vector<Column> columns_;
  std::map<std::size_t, std::uint64_t> negative_sums_;  // By event.
  std::map<std::string, std::string> long_names_;
  std::map<std::string, std::string> event_details_;
  std::vector<std::pair<std::string, std::string>> formulas_;
};

}  // namespace callscope
