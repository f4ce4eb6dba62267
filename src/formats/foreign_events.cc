#include "formats/foreign_events.h"

#include <algorithm>
#include <array>

#include "analysis/totals.h"
#include "support/error.h"
#include "support/text.h"

namespace callscope {

Event foreign_event(std::string_view name, Accuracy otherwise) {
  using enum Accuracy;
  struct Known {
    std::string_view name;
    const char* description;
    Accuracy accuracy;
  };
  static constexpr std::array<Known, 13> kValgrindEvents{{
      {"Ir", "Instructions executed", kExact},
      {"Dr", "Data reads", kExact},
      {"Dw", "Data writes", kExact},
      {"Bc", "Conditional branches", kExact},
      {"Bi", "Indirect branches", kExact},
      {"I1mr", "I1 cache misses", kSimulated},
      {"D1mr", "D1 cache read misses", kSimulated},
      {"D1mw", "D1 cache write misses", kSimulated},
      {"ILmr", "LL cache instruction misses", kSimulated},
      {"DLmr", "LL cache read misses", kSimulated},
      {"DLmw", "LL cache write misses", kSimulated},
      {"Bcm", "Conditional branches mispredicted", kSimulated},
      {"Bim", "Indirect branches mispredicted", kSimulated},
  }};
  if (name == "samples") return {"samples", "", kSampled, "", 1};
  const auto* known = std::ranges::find(kValgrindEvents, name, &Known::name);
  if (known == kValgrindEvents.end()) return {std::string(name), "", otherwise};
  return {std::string(name), known->description, known->accuracy};
}

std::string event_word(const Event& event) {
  std::string word = printable(event.name);
  std::replace(word.begin(), word.end(), ' ', '_');
  return word;
}

std::string event_totals(const Profile& profile) {
  std::string totals;
  for (EventId event = 0; event < profile.events.size(); ++event) {
    totals += ' ';
    append_number(totals, total_cost(profile, event));
  }
  return totals;
}

std::string negative_costs_caveat(const Event& event, std::uint64_t sum) {
  return format_text("Negative costs count as 0. Those of {} add up to -{}.", event.name,
                     with_commas(sum));
}

}  // namespace callscope
