// The analyses that turn a profile into another, or look at it from a new side.
#include <gtest/gtest.h>

#include <algorithm>

#include "analysis/apportion.h"
#include "analysis/bottom_up.h"
#include "analysis/difference.h"
#include "analysis/estimated_stacks.h"
#include "analysis/flat_costs.h"
#include "analysis/function_matching.h"
#include "analysis/inclusive.h"
#include "analysis/inlined_functions.h"
#include "analysis/neighbours.h"
#include "analysis/profile_sum.h"
#include "analysis/stack_filter.h"
#include "analysis/strong_components.h"
#include "analysis/totals.h"
#include "profile/profile_check.h"
#include "profile/random_profile.h"

namespace callscope {
namespace {

using Stacks = std::map<std::vector<FunctionId>, std::uint64_t>;

// The chain of functions from the root to each row of a tree, with the row's self cost.
Stacks chains_of(const Selection& tree) {
  Stacks chains;
  std::vector<FunctionId> chain;
  for (const CostRow& row : tree.rows) {
    chain.resize(row.depth);
    chain.push_back(row.function);
    if (row.self != 0) chains[chain] = *row.self;
  }
  return chains;
}

std::vector<std::uint64_t> self_by_function(const Profile& profile) {
  std::vector<std::uint64_t> costs;
  for (const CostRow& row : costs_by_function(profile, 0)) costs.push_back(*row.self);
  return costs;
}

TEST(Apportion, PartsAreWholeAndAddUp) {
  const std::vector<std::uint64_t> totals{10, UINT64_MAX, 7};
  const std::vector<std::uint32_t> keys{0, 1, 0, 0, 1, 2, 2};
  EXPECT_EQ(apportion(totals, keys, std::vector<int>{1, 0, 1, 1, 5, 0, 0}),
            (std::vector<std::uint64_t>{3, 0, 4, 3, UINT64_MAX, 7, 0}));
}

TEST(StrongComponents, JoinExactlyTheNodesThatReachOneAnother) {
  const std::vector<std::uint32_t> from{0, 1, 2, 2, 3, 4, 5, 5};
  const std::vector<std::uint32_t> to{1, 2, 1, 3, 4, 3, 4, 0};
  EXPECT_EQ(strong_components(6, from, to), (std::vector<std::uint32_t>{2, 1, 1, 0, 0, 3}));
}

TEST(BottomUp, HasEachEndOfEachStack) {
  for_named_runs([](const RandomRun& run) {
    Stacks expected;
    for (const auto& [stack, cost] : run.stacks) {
      for (auto end = stack.rbegin(); end != stack.rend();)
        expected[{stack.rbegin(), ++end}] += cost;
    }
    EXPECT_EQ(chains_of(select_bottom_up(run.profile, 0, {}, {})), expected);
    EXPECT_EQ(select_bottom_up(run.profile, 0, {3}, {}).rows.at(0).inclusive, run.inclusive[3]);
  });
}

TEST(BottomUp, CountsTheCallsOfEachChainThatItKeeps) {
  for_named_runs([](const RandomRun& run) {
    const MergedTree tree = merge_stacks(run.profile, 0, one_group_per_function(run.profile));
    Stacks calls;
    for (ContextId innermost = 0; innermost < tree.parent.size(); ++innermost) {
      std::vector<FunctionId> chain;
      for (ContextId node = innermost; node != kNoId; node = tree.parent[node]) {
        chain.push_back(tree.group[node]);
        calls[chain] += tree.calls[innermost];
      }
    }
    const Selection costliest = select_bottom_up(run.profile, tree, {.most_rows = 25});
    EXPECT_EQ(costliest.rows.size(), 25U);
    std::vector<FunctionId> chain;
    for (const CostRow& row : costliest.rows) {
      chain.resize(row.depth);
      chain.push_back(row.function);
      EXPECT_EQ(row.calls, calls.at(chain));
    }
  });
}

TEST(StackFilter, KeepsExactlyTheStacksThatPass) {
  for_named_runs([](RandomRun& run) {
    std::erase_if(run.stacks, [](const auto& each) {
      return std::ranges::count(each.first, 2U) == 0 || std::ranges::count(each.first, 5U) != 0;
    });
    std::vector<std::uint64_t> self(run.self.size());
    std::uint64_t through_3 = 0;
    for (const auto& [stack, cost] : run.stacks) {
      self[stack.back()] += cost;
      through_3 += std::ranges::count(stack, 3U) != 0 ? cost : 0;
    }
    filter_stacks(run.profile, {{2}}, {5});
    check_profile(run.profile);
    EXPECT_EQ(chains_of(select_tree(run.profile, 0, {}, {})), run.stacks);
    EXPECT_EQ(self_by_function(run.profile), self);
    const auto callers =
        find_neighbours(run.profile, 0, {3}, Direction::kCallers, CallSites::kApart);
    for (const CostRow& row : callers.front()) through_3 -= *row.inclusive;
    EXPECT_EQ(through_3, 0U);
  });
}

TEST(EstimatedStacks, KeepEachFunctionsSelfCost) {
  for_named_runs([](RandomRun& run) {
    for (Thread& thread : run.profile.threads) thread.contexts = {{}, {}, {}, {{}, {}}};
    estimate_missing_stacks(run.profile);
    check_profile(run.profile);
    std::vector<std::uint64_t> self(run.self.size());
    for (const auto& [stack, cost] : chains_of(select_tree(run.profile, 0, {}, {}))) {
      self[stack.back()] += cost;
    }
    EXPECT_EQ(self, run.self);
  });
}

TEST(InlinedFunctions, TakeTheirCostOutOfTheirHosts) {
  for_named_runs([](RandomRun& run) {
    separate_inlined_functions(run.profile);
    check_profile(run.profile);
    std::uint64_t inlined = 0;
    std::uint64_t physical = 0;
    for (const CostRow& row : costs_by_function(run.profile, 0)) {
      (row.function < run.self.size() ? physical : inlined) += *row.self;
      EXPECT_LE(*row.inclusive, run.total);
    }
    EXPECT_GT(inlined, 0U);
    EXPECT_EQ(inlined + physical, run.total);
  });
}

TEST(ProfileSum, OfAProfileAndItselfIsTwiceThatProfile) {
  for_named_runs([](RandomRun& run) {
    for (auto& [stack, cost] : run.stacks) cost *= 2;
    for (const auto threads : {ProfileSum::Threads::kApart, ProfileSum::Threads::kSummed}) {
      ProfileSum sum(threads);
      sum.add(run.profile);
      sum.add(run.profile);
      const Profile twice = sum.take();
      check_profile(twice);
      EXPECT_EQ(chains_of(select_tree(twice, 0, {}, {})), run.stacks);
      EXPECT_EQ(costs_by_function(twice, 0).at(4).calls, 2 * run.calls[4]);
      EXPECT_EQ(twice.locations.size(), run.profile.locations.size());
    }
  });
}

TEST(Difference, ChangesAddUpToTheChangeOfTheTotal) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    RandomRun before = random_run(seed);
    RandomRun after = random_run(seed + 1);
    match_functions(before.profile, after.profile);
    const NoiseModel noise({before.profile, 0}, {after.profile, 0}, 0);
    for (const auto subject : {DifferenceSubject::kFunction, DifferenceSubject::kStack}) {
      std::uint64_t total = before.total;
      for (const Change& change :
           find_changes({before.profile, 0}, {after.profile, 0}, subject, Order::kSelf, noise, {})
               .rows) {
        total += change.after.cost - change.before.cost;
      }
      EXPECT_EQ(total, after.total);
    }
  }
}

TEST(StableName, DropsOnlyWhatVariesBetweenBuilds) {
  for (const auto& [name, stable] : std::map<std::string, std::string>{
           {"f.constprop.0.isra.12", "f"},
           {"f.part.0.cold", "f"},
           {"f.lto_priv.3", "f"},
           {"f.llvm.123456789", "f"},
           {"a::f(int) [clone .constprop.0] [clone .cold]", "a::f(int)"},
           {"_ZN1a1fEi.isra.0", "a::f(int)"},
           {"memcpy@@GLIBC_2.14", "memcpy"},
           {"app::run::h0123456789abcdef", "app::run"},
           {"_ZN3app3run17h0123456789abcdefE.llvm.42", "app::run"},
           {"<core[8f2d1c0b9a7e6f54]::A as b[1a2b3c4d5e]::T>::f", "<core::A as b::T>::f"},
           {"main.main.func1.2", "main.main.func1.2"},
           {"strings.part", "strings.part"},
           {"f(int (&) [12345678901])", "f(int (&) [12345678901])"},
           {"app::head", "app::head"},
           {".cold", ".cold"}}) {
    EXPECT_EQ(stable_name(name), stable);
  }
}

}  // namespace
}  // namespace callscope
