#include "analysis/derived_events.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "analysis/totals.h"
#include "profile/assembler.h"
#include "support/line_reader.h"

namespace callscope {
namespace {

struct WellKnownSum {
  std::string_view name;
  std::string_view description;
  std::string_view formula;
};

// The names and the weights are those that KCachegrind's users know.
constexpr std::array<WellKnownSum, 7> kWellKnownSums{{
    {"L1m", "L1 cache misses", "I1mr + D1mr + D1mw"},
    {"LLm", "LL cache misses", "ILmr + DLmr + DLmw"},
    {"D1m", "D1 cache misses", "D1mr + D1mw"},
    {"Bm", "Branches mispredicted", "Bcm + Bim"},
    {"CEst", "Estimated cycles", "Ir + 10 Bm + 10 L1m + 100 LLm"},
    {"CEst", "Estimated cycles, without branches", "Ir + 10 L1m + 100 LLm"},
    {"CEst", "Estimated cycles, without caches", "Ir + 10 Bm"},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kWellKnownRates{{
    {"I1-miss-rate", "I1mr / Ir"},
    {"D1-miss-rate", "D1m / Dr+Dw"},
    {"LL-miss-rate", "LLm / Ir+Dr+Dw"},
    {"branch-miss-rate", "Bm / Bc+Bi"},
}};

using Factors = std::vector<std::uint64_t>;  // By event.

std::uint64_t multiply_checked(std::uint64_t left, std::uint64_t right) {
  if (__builtin_mul_overflow(left, right, &left)) refuse_large_sum();
  return left;
}

std::optional<Factors> parse_sum(const Profile& profile, std::string_view formula);

// The first of that name for which the profile has the events.
const WellKnownSum* find_well_known(const Profile& profile, std::string_view name) {
  const auto* found = std::ranges::find_if(kWellKnownSums, [&](const WellKnownSum& sum) {
    return sum.name == name && parse_sum(profile, sum.formula);
  });
  return found == kWellKnownSums.end() ? nullptr : found;
}

// Nothing if a term is no event.
std::optional<Factors> parse_sum(const Profile& profile, std::string_view formula) {
  Factors factors(profile.events.size());
  for (std::size_t start = 0, end = 0; start <= formula.size(); start = end + 1) {
    end = std::min(formula.find('+', start), formula.size());
    std::string_view term = trimmed(formula.substr(start, end - start));
    std::uint64_t factor = 1;
    if (const auto [rest, failure] = std::from_chars(term.begin(), term.end(), factor);
        failure == std::errc()) {
      term = trimmed({rest, term.end()});
      if (term.starts_with('*')) term = trimmed(term.substr(1));
    }
    if (const std::optional<EventId> event = event_named(profile, term)) {
      add_checked(factors[*event], factor);
      continue;
    }
    const WellKnownSum* known = find_well_known(profile, term);
    if (known == nullptr) return std::nullopt;
    const Factors inner = *parse_sum(profile, known->formula);
    for (EventId event = 0; event < inner.size(); ++event) {
      add_checked(factors[event], multiply_checked(inner[event], factor));
    }
  }
  return factors;
}

[[noreturn]] void refuse_event(const Profile& profile, std::string_view text) {
  std::string choices;
  for (const Event& event : profile.events) choices += ", " + event.name;
  for (const WellKnownSum& sum : kWellKnownSums) {
    if (find_well_known(profile, sum.name) == &sum && !event_named(profile, sum.name)) {
      choices.append(", ").append(sum.name);
    }
  }
  const bool needs_simulation =
      std::ranges::count(kWellKnownSums, text, &WellKnownSum::name) != 0 || text.ends_with("-rate");
  throw Error("it has no event '{}'. Choose from: {}.{}", text, choices.substr(2),
              needs_simulation ? " Or record it with --cache-sim and --branch-sim." : "");
}

void add_sum_column(CostColumns& costs, const Factors& factors) {
  std::vector<std::uint64_t> sums(costs.front().size());
  for (EventId event = 0; event < factors.size(); ++event) {
    for (std::size_t row = 0; row < sums.size() && factors[event] != 0; ++row) {
      sums[row] += costs[event][row] * factors[event];
    }
  }
  costs.push_back(std::move(sums));
}

std::string_view without_parentheses(std::string_view text) {
  text = trimmed(text);
  return text.starts_with('(') && text.ends_with(')') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

EventId add_sum_event(Profile& profile, const std::string& name, std::string_view formula) {
  const std::optional<Factors> factors = parse_sum(profile, formula);
  if (!factors) refuse_event(profile, name);
  if (profile.events.size() >= kMostEvents) throw Error("it has too many events to add one.");
  Event sum{.name = name, .description = name == formula ? "" : std::string(formula)};
  std::uint64_t total = 0;
  for (EventId event = 0; event < factors->size(); ++event) {
    if ((*factors)[event] == 0) continue;
    add_checked(total, multiply_checked(total_cost(profile, event), (*factors)[event]));
    sum.accuracy = std::max(sum.accuracy, profile.events[event].accuracy);
  }
  for (Thread& thread : profile.threads) {
    for (CostColumns* costs : {&thread.self.costs, &thread.contexts.costs, &thread.calls.costs}) {
      add_sum_column(*costs, *factors);
    }
  }
  profile.events.push_back(std::move(sum));
  return profile.events.size() - 1;
}

EventId resolve_event(Profile& profile, std::string_view text) {
  if (text.empty()) return 0;
  if (const std::optional<EventId> event = event_named(profile, text)) return *event;
  const WellKnownSum* known = find_well_known(profile, text);
  const EventId event = add_sum_event(profile, std::string(text), known ? known->formula : text);
  if (known != nullptr) {
    profile.events[event].description = format_text("{}: {}", known->description, known->formula);
  }
  return event;
}

EventChoice resolve_event_or_rate(Profile& profile, std::string_view text) {
  std::string_view rate = text;
  for (const auto& [name, formula] : kWellKnownRates) {
    if (name == text) rate = formula;
  }
  const std::size_t slash = rate.find('/');
  if (slash == std::string_view::npos || event_named(profile, text)) {
    return {resolve_event(profile, text)};
  }
  const std::string_view part = without_parentheses(rate.substr(0, slash));
  const std::string_view whole = without_parentheses(rate.substr(slash + 1));
  if (!parse_sum(profile, part) || !parse_sum(profile, whole)) refuse_event(profile, text);
  return {resolve_event(profile, part), resolve_event(profile, whole)};
}

}  // namespace callscope
