#include <gtest/gtest.h>

#include "sample/kernel_symbols.h"
#include "sample/record_queue.h"
#include "sample/sampler.h"

namespace callscope::sample {
namespace {

// libpfm reads it once, at the first name that is not a generic one.
[[maybe_unused]] const int kPretendsSkylake = setenv("LIBPFM_FORCE_PMU", "skl", 1);

TEST(EventNames, ArePerfs) {
  const std::vector<NamedEvent> events = parse_events(
      "branch-instructions:upp,LLC-store-misses,r1a8:k,software/config=2,period=7,name=f/,cs");
  ASSERT_EQ(events.size(), 5);
  const auto identity = [&](std::size_t index) {
    return std::pair<int, int>(events[index].attributes.type, events[index].attributes.config);
  };
  EXPECT_EQ(identity(0), std::pair(0, 4));
  EXPECT_EQ(identity(1), std::pair(3, 0x10102));
  EXPECT_EQ(identity(2), std::pair(4, 0x1a8));
  EXPECT_EQ(identity(3), std::pair(1, 2));
  EXPECT_TRUE(events[0].attributes.exclude_kernel == 1 && events[0].attributes.precise_ip == 2);
  EXPECT_TRUE(events[2].attributes.exclude_user == 1 && events[2].attributes.exclude_kernel == 0);
  EXPECT_TRUE(events[3].name == "f" && events[3].attributes.sample_period == 7);
  EXPECT_EQ(name_of_event(events[4].attributes), "context-switches");
  for (const char* wrong : {"", "cycles,", "cycles:G", "software/nothing=1/", "cs/period=x/"}) {
    EXPECT_THROW(parse_events(wrong), Error) << wrong;
  }
}

TEST(EventNames, IncludeAProcessorsOwn) {
  const perf_event_attr attributes = parse_events("mem_load_retired.l3_miss").at(0).attributes;
  EXPECT_EQ(attributes.type, PERF_TYPE_RAW);
  EXPECT_EQ(attributes.config & 0xffff, 0x20d1);
}

TEST(NumberLists, AreSortedSets) {
  EXPECT_EQ(parse_number_list("5,0-2,1", true), (std::vector{0, 1, 2, 5}));
  for (const char* wrong : {"", "x", "-1", "3-1", "1,,2", "0-99999999", "99999999999"}) {
    EXPECT_TRUE(parse_number_list(wrong, true).empty()) << wrong;
  }
}

TEST(KernelSymbols, EndAtTheNextOrAtTheirModule) {
  const KernelSymbols symbols(
      "1000 T _text\n1100 T read\n1100 t __read\n1180 D data\n1200 T _etext\n"
      "90000 t submit\t[disk]\n");
  EXPECT_EQ(symbols.find(0x11ff)->name, "read");
  EXPECT_EQ(symbols.find(0x11ff)->base, 0x1000);
  EXPECT_EQ(symbols.find(0x1200), nullptr);
  EXPECT_EQ(symbols.find(0x90010)->module, "[disk]");
  EXPECT_EQ(symbols.find(0xa0000), nullptr);
  EXPECT_TRUE(KernelSymbols("0000000000000000 T hidden\n").symbols().empty());
}

TEST(SampleTree, StaysBoundedAndLosesNoSample) {
  constexpr std::size_t kMoments = 64;
  SampleTree tree(100, kMoments);
  for (std::uint32_t time = 0; time < 100'000; ++time) {
    const std::uint32_t thread = tree.add_thread({.tid = time, .command = "", .name = ""});
    const PlaceId place = tree.place_id({Place::Kind::kKernel, time % 1000});
    const NodeId node = tree.child(tree.threads()[thread].root, place);
    tree.add_moment({time, 1, node == kNoId ? tree.merged_node(thread, place) : node, thread});
    ASSERT_LT(tree.moments().size(), kMoments);
  }
  std::uint64_t samples = 0;
  for (const Moment& moment : tree.moments()) samples += moment.samples;
  EXPECT_EQ(samples, 100'000);
  EXPECT_EQ(tree.threads().size(), kMoments / 4 + 1);
  EXPECT_LT(tree.nodes().size(), 1200);
  EXPECT_TRUE(tree.has_merged());
}

TEST(RecordQueue, SortsAcrossPiecesAndRounds) {
  std::vector<std::uint64_t> played;
  RecordQueue queue([&](const PerfRecord& record) { played.push_back(record.body().u64()); });
  RecordSplitter splitter([&](const PerfRecord& record, const RecordOwner& owner) {
    const std::uint64_t time = record.body().u64();
    time == 0 ? queue.end_round() : queue.add(record, time, owner);
    return 0;
  });
  for (const std::uint64_t time : {5, 2, 0, 3, 9, 0, 7}) {
    const std::array<std::uint64_t, 2> record{16ULL << 48U, time};
    const std::string_view bytes(reinterpret_cast<const char*>(record.data()), sizeof record);
    splitter.add(bytes.substr(0, time));
    splitter.add(bytes.substr(time));
  }
  EXPECT_EQ(played, (std::vector<std::uint64_t>{2, 3, 5}));
  queue.finish();
  EXPECT_EQ(played, (std::vector<std::uint64_t>{2, 3, 5, 7, 9}));
}

}  // namespace
}  // namespace callscope::sample
