#include "formats/folded_reader.h"

#include <algorithm>
#include <charconv>

#include "formats/foreign_events.h"
#include "profile/stack_adder.h"
#include "support/line_reader.h"
#include "support/text.h"

namespace callscope {
namespace {

class FoldedReader {
 public:
  explicit FoldedReader(Profile& profile) : profile_(profile) {
    assembler_.event(foreign_event("samples", Accuracy::kSampled));
    assembler_.object({});
    assembler_.select_thread({}, 0, 0, true);
  }

  void read_line(std::string_view line) {
    if (line == "#" || line.starts_with("# ")) return;
    std::size_t count_start = line.size();
    while (count_start > 0 && !is_blank(line[count_start - 1])) --count_start;
    const std::uint64_t count = parse_count(line.substr(count_start));
    enter(trimmed(line.substr(0, count_start)));
    stack_.add({&count, 1});
  }

  void finish() {
    stack_.truncate(0);
    if (rounded_counts_ == 0) return;
    profile_.caveats.push_back(
        format_text("Fractions were rounded in {}.", counted(rounded_counts_, "count", "counts")));
  }

 private:
  std::uint64_t parse_count(std::string_view text) {
    std::uint64_t count = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), count);
    if (failure == std::errc::result_out_of_range) refuse_large_sum();
    const std::string_view rest(end, text.end());
    const bool has_fraction = rest.size() > 1 && rest.front() == '.' &&
                              rest.find_first_not_of("0123456789", 1) == std::string_view::npos;
    if (failure != std::errc() || !(rest.empty() || has_fraction)) {
      throw Error("it ends in {} and not in a count, as 'main;work 12' does. Is the file cut?",
                  excerpt(text));
    }
    if (has_fraction && rest.find_first_not_of('0', 1) != std::string_view::npos) {
      ++rounded_counts_;
      add_checked(count, rest[1] >= '5' ? 1 : 0);
    }
    return count;
  }

  // Looks up only the frames that differ from those of the line before.
  void enter(std::string_view stack) {
    const std::size_t same_bytes = common_prefix_length(stack, previous_);
    while (!frame_ends_.empty() && frame_ends_.back() >= same_bytes) frame_ends_.pop_back();
    stack_.truncate(frame_ends_.size());
    for (std::size_t start = frame_ends_.empty() ? 0 : frame_ends_.back() + 1;
         start <= stack.size(); start = frame_ends_.back() + 1) {
      frame_ends_.push_back(std::min(stack.find(';', start), stack.size()));
      stack_.push(location_of(stack.substr(start, frame_ends_.back() - start)));
    }
    previous_.replace(same_bytes, std::string::npos, stack.substr(same_bytes));
  }

  // Strings, functions and locations are added together, so one id gives the others.
  LocationId location_of(std::string_view frame) {
    const StringId name = profile_.strings.intern(frame.empty() ? "???" : frame);
    const FunctionId function = name - 1;
    if (function == profile_.functions.size()) {
      profile_.functions.push_back({.name = name});
      profile_.locations.push_back({.function = function});
    }
    return function;
  }

  Profile& profile_;
  ProfileAssembler assembler_{profile_};
  StackAdder stack_{profile_, assembler_};
  std::string previous_;
  std::vector<std::size_t> frame_ends_;  // In `previous_`.
  std::uint64_t rounded_counts_ = 0;
};

}  // namespace

Profile read_folded(InputFile& input) {
  Profile profile;
  FoldedReader reader(profile);
  LineReader(input).for_each([&](std::string_view line) { reader.read_line(line); });
  reader.finish();
  return profile;
}

}  // namespace callscope
