#include <gtest/gtest.h>

#include <numeric>

#include "analysis/flat_costs.h"
#include "analysis/neighbours.h"
#include "analysis/selection.h"
#include "analysis/summed_threads.h"
#include "profile/random_profile.h"

namespace callscope {
namespace {

using Figure = std::optional<std::uint64_t> CostRow::*;

std::vector<std::uint64_t> column(const std::vector<CostRow>& rows, Figure figure) {
  std::vector<std::uint64_t> values;
  for (const CostRow& row : rows) values.push_back((row.*figure).value());
  return values;
}

std::uint64_t sum(const std::vector<std::uint64_t>& values) {
  return std::accumulate(values.begin(), values.end(), std::uint64_t{0});
}

template <typename Property>
void for_random_runs(Property property) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    property(random_run(seed));
  }
}

TEST(Analysis, CostsAndCallsAreThoseOfTheRun) {
  for_random_runs([](const RandomRun& run) {
    const std::vector<CostRow> functions = costs_by_function(run.profile, 0);
    EXPECT_EQ(column(functions, &CostRow::self), run.self);
    EXPECT_EQ(column(functions, &CostRow::inclusive), run.inclusive);
    EXPECT_EQ(column(functions, &CostRow::calls), run.calls);
    EXPECT_EQ(column(costs_by_object(run.profile, 0), &CostRow::inclusive),
              run.inclusive_by_object);
  });
}

TEST(Analysis, EveryListAddsUpToTheTotalWithWhatItLeftOut) {
  for_random_runs([](const RandomRun& run) {
    for (const auto costs_by : {costs_by_function, costs_by_object, costs_by_line, costs_by_file,
                                costs_by_thread, costs_by_process}) {
      const Selection list = select_costliest(costs_by(run.profile, 0), Order::kSelf, {2, 100});
      EXPECT_EQ(sum(column(list.rows, &CostRow::self)) + list.self_left_out.value(), run.total);
    }
    const Selection tree = select_tree(run.profile, 0, {}, {.most_rows = 10});
    EXPECT_EQ(tree.rows.size(), 10U);
    EXPECT_EQ(sum(column(tree.rows, &CostRow::self)) + tree.self_left_out.value(), run.total);
  });
}

TEST(Analysis, CutTreeHasTheCostliestStacks) {
  for_random_runs([](const RandomRun& run) {
    const auto falling_costs = [&](RowLimits limits) {
      auto costs = column(select_tree(run.profile, 0, {}, limits).rows, &CostRow::inclusive);
      std::ranges::sort(costs, std::greater());
      return costs;
    };
    for (auto costs = falling_costs({}); !costs.empty(); costs.resize(costs.size() / 2)) {
      EXPECT_EQ(falling_costs({.most_rows = costs.size()}), costs);
    }
  });
}

TEST(Analysis, CostliestLinesAreThoseOfTheWholeList) {
  for_random_runs([](const RandomRun& run) {
    const auto numbers = [](const Selection& list) {
      std::vector all{list.rows_left_out, list.self_left_out.value()};
      for (const CostRow& row : list.rows) {
        all.insert(all.end(), {row.index, row.function, row.file, row.line, *row.self});
      }
      return all;
    };
    for (const RowLimits limits : {RowLimits(), {5, 0}, {20, run.total / 25}}) {
      EXPECT_EQ(numbers(select_costliest_lines(run.profile, 0, limits)),
                numbers(select_costliest(costs_by_line(run.profile, 0), Order::kSelf, limits)));
    }
  });
}

TEST(Analysis, TreeHasEachStackOnce) {
  for_random_runs([](const RandomRun& run) {
    std::map<std::vector<FunctionId>, std::uint64_t> stacks;
    std::vector<FunctionId> stack;
    for (const CostRow& row : select_tree(run.profile, 0, {}, {}).rows) {
      stack.resize(row.depth);
      stack.push_back(row.function);
      EXPECT_FALSE(stacks.contains(stack));
      if (row.self != 0) stacks[stack] = *row.self;
    }
    EXPECT_EQ(stacks, run.stacks);
  });
}

// Functions 0 and 1 may be outermost, and then have costs that no call accounts for.
TEST(Analysis, CallersAndSubtreeGiveTheInclusiveCost) {
  for_random_runs([](const RandomRun& run) {
    for (FunctionId id = 2; id < run.inclusive.size(); ++id) {
      const std::vector<CostRow> callers =
          find_neighbours(run.profile, 0, {id}, Direction::kCallers, CallSites::kApart).front();
      EXPECT_EQ(sum(column(callers, &CostRow::inclusive)), run.inclusive[id]);
      EXPECT_EQ(sum(column(callers, &CostRow::calls)), run.calls[id]);
      EXPECT_EQ(sum(column(select_tree(run.profile, 0, {id}, {}).rows, &CostRow::self)),
                run.inclusive[id]);
    }
  });
}

TEST(Analysis, SummingThreadsLosesNothing) {
  for_random_runs([](const RandomRun& run) {
    const SummedThreads sums = sum_threads(run.profile);
    std::uint64_t taken = 0;
    for (const Thread& thread : run.profile.threads) taken += sum(thread.jumps.taken);
    EXPECT_EQ(sum(sums.self[0]), run.total);
    EXPECT_EQ(sum(sums.calls.count) + run.profile.threads.size(), sum(run.calls));
    EXPECT_EQ(sum(sums.jumps.taken), taken);
  });
}

}  // namespace
}  // namespace callscope
