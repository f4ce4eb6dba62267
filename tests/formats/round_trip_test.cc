#include <gtest/gtest.h>

#include <random>

#include "analysis/flat_costs.h"
#include "analysis/summed_threads.h"
#include "analysis/totals.h"
#include "formats/cachegrind_writer.h"
#include "formats/callgrind_writer.h"
#include "formats/folded_writer.h"
#include "formats/load_profile.h"
#include "formats/pprof_writer.h"
#include "profile/profile_fuzzer.h"
#include "profile/random_profile.h"

namespace callscope {
namespace {

using Facts = std::map<std::string, std::uint64_t>;

Profile round_trip(const Profile& profile, ProfileWriter write,
                   Detail detail = Detail::kInstructions) {
  return read_bytes(encoded(profile, write),
                    [&](InputFile& input) { return load_profile(input, detail); });
}

std::string place_text(const Profile& profile, LocationId id, bool has_address) {
  const Location& location = profile.locations[id];
  const Function& function = profile.functions[location.function];
  return format_text("{} {}:{} {} {}", profile.strings[function.name],
                     profile.strings[location.file], location.line,
                     has_address ? location.address : 0,
                     has_address ? profile.strings[profile.objects[function.object].path] : "");
}

Facts self_facts(const Profile& profile, bool has_address) {
  const CostColumns costs = sum_self_costs(profile);
  Facts facts;
  for (EventId event = 0; event < costs.size(); ++event) {
    for (LocationId id = 0; id < costs[event].size(); ++id) {
      if (costs[event][id] == 0) continue;
      facts[profile.events[event].name + ' ' + place_text(profile, id, has_address)] +=
          costs[event][id];
    }
  }
  return facts;
}

Facts edge_facts(const Profile& profile) {
  const SummedThreads sums = sum_threads(profile);
  Facts facts;
  for (std::size_t edge = 0; edge < sums.calls.site.size(); ++edge) {
    const Function& callee = profile.functions[sums.calls.callee[edge]];
    const std::string call =
        format_text("{} calls {} at {}", profile.locations[sums.calls.site[edge]].address,
                    profile.strings[callee.name], callee.address);
    facts[call] += sums.calls.count[edge];
    facts[call + " for"] += sums.calls.costs[1][edge];
  }
  for (std::size_t edge = 0; edge < sums.jumps.source.size(); ++edge) {
    const std::string jump = place_text(profile, sums.jumps.source[edge], true) + " jumps to " +
                             place_text(profile, sums.jumps.target[edge], true);
    facts[jump] += sums.jumps.taken[edge];
    facts[jump + " or not"] += sums.jumps.not_taken[edge];
  }
  return facts;
}

Facts inclusive_facts(const Profile& profile) {
  Facts facts;
  for (const CostRow& row : costs_by_function(profile, 0)) {
    if (row.inclusive == 0) continue;
    facts[std::string(profile.strings[profile.functions[row.function].name])] += *row.inclusive;
  }
  return facts;
}

void expect_same_events(const Profile& read, const Profile& written) {
  ASSERT_EQ(read.events.size(), written.events.size());
  for (EventId event = 0; event < read.events.size(); ++event) {
    const auto details = [](const Event& each) {
      return std::tie(each.name, each.accuracy, each.unit, each.period);
    };
    EXPECT_EQ(details(read.events[event]), details(written.events[event]));
  }
  EXPECT_EQ(read.command, written.command);
  EXPECT_EQ(read.caveats, written.caveats);
}

TEST(RoundTrip, CallgrindKeepsInstructionsCallsAndJumps) {
  for_named_runs([](const RandomRun& run) {
    const Profile read = round_trip(run.profile, write_callgrind);
    expect_same_events(read, run.profile);
    EXPECT_EQ(self_facts(read, true), self_facts(run.profile, true));
    EXPECT_EQ(edge_facts(read), edge_facts(run.profile));
    // The format cannot say how cost is shared among several outermost functions of one cycle.
    if (run.profile.threads.size() > 1) return;
    EXPECT_EQ(inclusive_facts(read), inclusive_facts(run.profile));
  });
}

TEST(RoundTrip, LessDetailGivesTheSameAnswers) {
  for_named_runs([](const RandomRun& run) {
    EXPECT_EQ(self_facts(round_trip(run.profile, write_callgrind, Detail::kLines), false),
              self_facts(run.profile, false));
    EXPECT_EQ(inclusive_facts(round_trip(run.profile, write_callgrind, Detail::kFunctions)),
              inclusive_facts(round_trip(run.profile, write_callgrind)));
  });
}

TEST(RoundTrip, CachegrindKeepsLines) {
  for_named_runs([](const RandomRun& run) {
    const Profile read = round_trip(run.profile, write_cachegrind);
    expect_same_events(read, run.profile);
    EXPECT_EQ(self_facts(read, false), self_facts(run.profile, false));
  });
}

TEST(RoundTrip, FoldedKeepsStacks) {
  for_named_runs([](const RandomRun& run) {
    const Profile read = round_trip(run.profile, write_folded);
    EXPECT_EQ(encoded(read, write_folded), encoded(run.profile, write_folded));
    EXPECT_EQ(inclusive_facts(read), inclusive_facts(run.profile));
  });
}

TEST(RoundTrip, PprofKeepsStacksInstructionsAndThreads) {
  for_named_runs([](RandomRun& run) {
    Profile read = round_trip(run.profile, write_pprof);
    expect_same_events(read, run.profile);
    EXPECT_EQ(self_facts(read, true), self_facts(run.profile, true));
    ASSERT_EQ(read.threads.size(), run.profile.threads.size());
    EXPECT_EQ(total_cost(read.threads.back(), 0), total_cost(run.profile.threads.back(), 0));
    EXPECT_EQ(encoded(read, write_folded), encoded(run.profile, write_folded));
    keep_only_event(read, 1);
    keep_only_event(run.profile, 1);
    EXPECT_EQ(encoded(read, write_folded), encoded(run.profile, write_folded));
  });
}

TEST(Readers, CutFileNeverGivesASmallerTotal) {
  const RandomRun run = random_run(1, 12);
  for (const ProfileWriter write : {write_callgrind, write_cachegrind, write_pprof}) {
    const std::string bytes = encoded(run.profile, write);
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      try {
        const Profile read =
            read_bytes(bytes.substr(0, size), [](InputFile& input) { return load_profile(input); });
        EXPECT_EQ(total_cost(read, 0), run.total) << bytes.substr(0, size);
      } catch (const Error& error) {
        EXPECT_TRUE(std::string_view(error.what()).starts_with("'/proc/self/fd/")) << error.what();
      }
    }
  }
}

TEST(Readers, DamagedTextIsRefusedOrSafe) {
  std::mt19937 dice(8);
  std::size_t accepted = 0;
  for (const ProfileWriter write : {write_callgrind, write_folded}) {
    std::string bytes = encoded(random_run(2, 12).profile, write);
    // Without the lines that would catch nearly all damage.
    bytes = bytes.substr(0, bytes.find("totals:"));
    if (write == write_callgrind) bytes = bytes.substr(bytes.find("positions:"));
    for (int round = 0; round < 40; ++round) {
      std::string damaged = bytes;
      damaged[dice() % damaged.size()] = "0123456789 \n;+-*=("[dice() % 18];
      accepted += try_as_any(damaged) ? 1 : 0;
    }
  }
  EXPECT_GT(accepted, 20U);
  EXPECT_LT(accepted, 80U);
}

}  // namespace
}  // namespace callscope
