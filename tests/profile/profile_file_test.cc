#include "profile/profile_file.h"

#include <gtest/gtest.h>
#include <zstd.h>

#include <numeric>

#include "profile/file_layout.h"
#include "profile/profile_fuzzer.h"
#include "profile/random_profile.h"

namespace callscope {
namespace {

using file_layout::kHeaderBytes;

// Names every field itself, so that a column missing from the file's layout shows.
std::vector<std::uint64_t> all_numbers(const Profile& profile) {
  std::vector<std::uint64_t> numbers;
  const auto add = [&](auto... values) { (numbers.push_back(std::uint64_t(values)), ...); };
  const auto add_columns = [&](const auto&... columns) {
    ((add(columns.size()), numbers.insert(numbers.end(), columns.begin(), columns.end())), ...);
  };
  add_columns(profile.command);
  add(profile.start_time, profile.duration);
  for (const auto& [name, description, accuracy, unit, period] : profile.events) {
    add_columns(name, description, unit);
    add(accuracy, period);
  }
  for (const std::string& caveat : profile.caveats) add_columns(caveat);
  for (StringId id = 0; id < profile.strings.size(); ++id) add_columns(profile.strings[id]);
  for (const auto& [a, b] : profile.objects) add(a, b);
  for (const auto& [a, b, c, d, e, f] : profile.functions) add(a, b, c, d, e, f);
  for (const auto& [a, b, c, d] : profile.inline_frames) add(a, b, c, d);
  for (const auto& [a, b, c, d, e] : profile.locations) add(a, b, c, d, e);
  for (const auto& [a, b, c] : profile.processes) add(a, b, c);
  for (const auto& [a, b] : profile.ranks) add(a, b);
  for (const auto& [a, b, c, d, e, f, g, h] : profile.spreads) add(a, b, c, d, e, f, g, h);
  for (const auto& [process, tid, name, self, tree, calls, jumps, guesses, timeline] :
       profile.threads) {
    add(process, tid, name);
    add_columns(self.location, tree.parent, tree.function, tree.calls, calls.site, calls.callee,
                calls.count, jumps.source, jumps.target, jumps.taken, jumps.not_taken,
                jumps.conditional, guesses.context, timeline.time, timeline.context,
                timeline.samples);
    for (const FrameMethod method : guesses.method) add(method);
    for (std::size_t event = 0; event < profile.events.size(); ++event) {
      add_columns(self.costs[event], tree.costs[event], calls.costs[event]);
    }
  }
  return numbers;
}

std::string refusal_of(std::string_view bytes) {
  try {
    decode_profile(bytes, "'p'");
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string corrupt(const std::string& cause) {
  return "'p' is corrupt: " + cause + ". Copy it again or record it anew.";
}

// Needs several frames, for its strings as for its rows.
Profile large_profile() {
  Profile profile = random_run(1).profile;
  for (int count = 0; count < 300; ++count) {
    profile.strings.intern(std::string(2000, 'x') + std::to_string(count));
  }
  for (std::uint32_t count = 0; count < 100'000; ++count) {
    profile.locations.push_back({.address = count * 3ULL, .function = count % 7, .line = count});
  }
  return profile;
}

std::vector<std::string> frames_of(std::string_view file) {
  std::vector<std::string> frames;
  for (; !file.empty(); file.remove_prefix(frames.back().size())) {
    frames.emplace_back(file.substr(0, ZSTD_findFrameCompressedSize(file.data(), file.size())));
  }
  return frames;
}

std::string joined(const std::vector<std::string>& frames) {
  return std::accumulate(frames.begin(), frames.end(), std::string());
}

TEST(StringTable, IdsAndViewsLastAsItGrows) {
  constexpr StringId kCount = 5000;
  const auto text_of = [](StringId id) {
    return std::to_string(id) + std::string(id % 1000 == 0 ? 100'000 : id % 50, '\0');
  };
  StringTable table;
  std::vector<std::string_view> views{table[0]};
  for (StringId id = 1; id <= kCount; ++id) views.push_back(table[table.intern(text_of(id))]);
  for (StringId id = 1; id <= kCount; ++id) {
    ASSERT_EQ(table.intern(text_of(id)), id);
    ASSERT_EQ(table[id].data(), views[id].data());
    ASSERT_EQ(views[id], text_of(id));
  }
  EXPECT_EQ(table.intern(""), 0U);
  EXPECT_EQ(table.size(), kCount + 1);
}

TEST(ProfileFile, RoundTripKeepsEverything) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Profile profile = random_run(seed).profile;
    profile.start_time = seed;
    profile.duration = 2ULL * seed;
    profile.ranks = {{1, 900}, {1, seed}};
    profile.spreads = {{1, kNoId, Measure::kSelf, 9, 4, 5, seed, 900},
                       {0, 6, Measure::kCalls, UINT64_MAX, 0, 7, 900, seed}};
    EXPECT_EQ(all_numbers(decode_profile(encoded(profile), "")), all_numbers(profile)) << seed;
  }
}

TEST(ProfileFile, RoundTripOverManyFramesAndThreads) {
  Profile profile = large_profile();
  profile.threads.resize(1000, Thread(profile.threads.front()));
  const std::string file = encoded(profile);
  EXPECT_GT(frames_of(file).size(), 5U);
  EXPECT_EQ(all_numbers(decode_profile(file, "")), all_numbers(profile));
}

TEST(ProfileFile, EveryTruncationIsCalledCut) {
  const std::string file = encoded(random_run(2, 30).profile);
  for (std::size_t size = 1; size < file.size(); ++size) {
    ASSERT_EQ(refusal_of(file.substr(0, size)),
              format_text("'p' is cut short: it ends after {} bytes. Copy it again or record it "
                          "anew.",
                          size));
  }
}

TEST(ProfileFile, FlippedBitNeverChangesTheProfile) {
  const Profile profile = random_run(3, 30).profile;
  const std::string file = encoded(profile);
  for (std::size_t offset = 0; offset < file.size(); ++offset) {
    std::string damaged = file;
    damaged[offset] = static_cast<char>(~file[offset]);
    ASSERT_NE(refusal_of(damaged), "accepted") << offset;
    // zstd has a few spare bits, which mean nothing.
    for (unsigned bit = 0; bit < 8; ++bit) {
      damaged[offset] = static_cast<char>(file[offset] ^ (1U << bit));
      if (refusal_of(damaged) != "accepted") continue;
      ASSERT_EQ(all_numbers(decode_profile(damaged, "")), all_numbers(profile)) << offset;
    }
  }
}

TEST(ProfileFile, WholeFramesCannotGoMissingOrMove) {
  const std::string file = encoded(large_profile());
  std::vector<std::string> frames = frames_of(file);
  EXPECT_EQ(refusal_of(file + frames.back()), corrupt("a frame is out of place"));
  EXPECT_EQ(refusal_of(file + '\n'), corrupt("it has bytes that belong to no frame"));
  frames.pop_back();
  EXPECT_TRUE(refusal_of(joined(frames)).starts_with("'p' is cut short"));
  std::swap(frames[2], frames[3]);
  EXPECT_EQ(refusal_of(joined(frames)), corrupt("a frame is out of place"));
}

TEST(ProfileFile, BrokenRulesAreNamed) {
  const auto check = [](const char* cause, void (*damage)(Profile&, Thread&)) {
    Profile profile = random_run(4).profile;
    damage(profile, profile.threads.front());
    EXPECT_EQ(refusal_of(encoded(profile)), corrupt(cause));
  };
  using P = Profile&;
  using T = Thread&;
  check("a name or path is missing", [](P p, T) { p.functions[1].name = 999; });
  check("a function's object is missing", [](P p, T) { p.functions[1].object = 3; });
  check("an inline frame comes before its outer one", [](P p, T) { p.inline_frames[1].outer = 1; });
  check("a location's function is missing", [](P p, T) { p.locations[1].function = 7; });
  check("a location's inline frame is missing", [](P p, T) { p.locations[1].inline_frame = 3; });
  check("a thread's process is missing", [](P, T t) { t.process = 2; });
  check("a cost's location is missing", [](P, T t) { t.self.location[1] = 28; });
  check("a context's function is missing", [](P, T t) { t.contexts.function[1] = 7; });
  check("a context comes before its parent", [](P, T t) { t.contexts.parent[1] = 1; });
  check("a call's site is missing", [](P, T t) { t.calls.site[1] = kNoId; });
  check("a call's callee is missing", [](P, T t) { t.calls.callee[1] = 7; });
  check("a jump's source is missing", [](P, T t) { t.jumps.source[1] = 28; });
  check("a jump's target is missing", [](P, T t) { t.jumps.target[1] = 28; });
  check("a guess's context is missing", [](P, T t) { t.guesses = {{kNoId}, {kLastFrameMethod}}; });
  check("a guess is of an unknown kind", [](P, T t) { t.guesses = {{0}, {FrameMethod::kTables}}; });
  check("a sample's context is missing", [](P, T t) { t.timeline = {{5}, {kNoId}, {1}}; });
  check("a rank's event is missing", [](P p, T) { p.ranks = {{.event = 2}}; });
  check("a spread's event is missing", [](P p, T) { p.spreads = {{.event = 2}}; });
  check("a spread's function is missing", [](P p, T) { p.spreads = {{.function = 7}}; });
  check("a spread is of an unknown kind", [](P p, T) { p.spreads = {{.measure = Measure{3}}}; });
  check("a spread's least, most and sum are out of order",
        [](P p, T) { p.spreads = {{.most = 1}}; });
  check("a total does not fit in 64 bits", [](P, T t) { t.self.costs[1][1] = UINT64_MAX; });
  check("a total does not fit in 64 bits", [](P, T t) { t.calls.count[1] = UINT64_MAX; });
  check("thread 5 has 0 Ir by instruction but 1 by stack", [](P, T t) {
    t = {.tid = 5,
         .self = {},
         .contexts = {{kNoId}, {0}, {1}, {{1}, {0}}},
         .calls = {},
         .jumps = {}};
  });
}

TEST(ProfileFile, RaggedTableIsNotWritten) {
  Profile profile = random_run(5).profile;
  profile.threads.front().contexts.calls.pop_back();
  EXPECT_THROW(encoded(profile), Error);
}

// The checksum is right, as in a file from a faulty writer.
TEST(ProfileFile, ChangedMessageIsRefusedOrSafeToUse) {
  const std::string frame = encoded(random_run(6, 10).profile).substr(kHeaderBytes);
  std::string message(ZSTD_getFrameContentSize(frame.data(), frame.size()), '\0');
  ZSTD_decompress(message.data(), message.size(), frame.data(), frame.size());
  ASSERT_TRUE(try_as_profile(message));
  std::size_t accepted = 0;
  for (std::size_t offset = 0; offset < message.size(); ++offset) {
    std::string changed = message;
    changed[offset] = static_cast<char>(changed[offset] ^ (1U << (offset % 8)));
    accepted += try_as_profile(changed) ? 1 : 0;
  }
  EXPECT_GT(accepted, 0U);
  EXPECT_LT(accepted, message.size());
}

}  // namespace
}  // namespace callscope
