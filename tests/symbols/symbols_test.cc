#include <gmock/gmock.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <random>

#include "symbols/address_ranges.h"
#include "symbols/demangle.h"
#include "symbols/index_cache.h"
#include "symbols/object_file.h"
#include "symbols/source_index.h"

namespace callscope {
namespace {

namespace fs = std::filesystem;

Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

TEST(ByteReader, ReadsBothByteOrdersAndVariableLengths) {
  EXPECT_EQ(ByteReader(bytes_of("\x01\x02\x03")).number(3), 0x030201U);
  EXPECT_EQ(ByteReader(bytes_of("\x01\x02\x03"), std::endian::big).number(3), 0x010203U);
  EXPECT_EQ(ByteReader(bytes_of("\xb9\x64")).uleb(), 12857U);
  EXPECT_EQ(ByteReader(bytes_of("\xff\x7e")).sleb(), -129);
}

TEST(ByteReader, NeverPassesTheEnd) {
  const ByteReader reader(bytes_of("\x80\x80\x80"));
  EXPECT_THROW(ByteReader(reader).u32(), MalformedData);
  EXPECT_THROW(ByteReader(reader).uleb(), MalformedData);
  EXPECT_THROW(ByteReader(reader).string(), MalformedData);
  EXPECT_THROW(ByteReader(reader).take(1).u16(), MalformedData);
  EXPECT_THROW(reader.at(1).skip(~std::uint64_t{0}), MalformedData);
}

struct RankedRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  unsigned rank = 0;
  unsigned place = 0;
};

TEST(CutOverlaps, GivesEachAddressToTheBestRangeThatHoldsIt) {
  constexpr std::uint64_t kBase = (std::uint64_t{1} << 45U) - 20;  // Sorting must carry far.
  std::mt19937 random(1);
  const auto key = [](const RankedRange& r) { return std::tuple(r.rank, r.start, r.place); };
  for (int round = 0; round < 500; ++round) {
    std::vector<RankedRange> ranges;
    for (unsigned place = 0; place < 8; ++place) {
      const std::uint64_t start = kBase + random() % 40;
      ranges.push_back({start, start + random() % 20, static_cast<unsigned>(random() % 2), place});
    }
    const auto pieces = cut_overlaps(ranges, [](const RankedRange& range) { return range.rank; });
    for (std::uint64_t address = kBase; address < kBase + 60; ++address) {
      const RankedRange* best = nullptr;
      for (const RankedRange& range : ranges) {
        if (address < range.start || address >= range.end) continue;
        if (best == nullptr || key(range) > key(*best)) best = &range;
      }
      const RankedRange* found = find_range(pieces, address);
      ASSERT_EQ(found == nullptr ? 99 : found->place, best == nullptr ? 99 : best->place);
    }
  }
}

TEST(Demangle, GivesFullAndShortNames) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"main", "main", "main"},
      {"f.part.0", "f.part.0", "f.part.0"},
      {"_Zbroken", "_Zbroken", "_Zbroken"},
      {"_ZNKSt6vectorIiSaIiEE2atEm",
       "std::vector<int, std::allocator<int> >::at(unsigned long) const", "std::vector<>::at"},
      {"_Z3maxIjERKT_S2_", "unsigned int const& max<unsigned int>(unsigned int const&)", "max<>"},
      {"_ZN12_GLOBAL__N_11fEv.isra.0", "(anonymous namespace)::f() [clone .isra.0]",
       "(anonymous)::f"},
      {"_Z4nameB5cxx11v", "name[abi:cxx11]()", "name"},
      {"_ZZ4mainENKUliE0_clEi", "main::{lambda(int)#2}::operator()(int) const",
       "main::{lambda#2}::operator()"},
      {"_ZZN1A1fEiEN1B1gEv", "A::f(int)::B::g()", "A::f::B::g"},
      {"_ZlsIiER1AS1_T_", "A& operator<< <int>(A&, int)", "operator<< <>"},
      {"_ZrsIiER1AS1_T_", "A& operator>><int>(A&, int)", "operator>><>"},
      {"_ZN1AIiEgtES0_", "A<int>::operator>(A<int>)", "A<>::operator>"},
      {"_ZNK1AcvPKcEv", "A::operator char const*() const", "A::operator char const*"},
      {"_Znam", "operator new[](unsigned long)", "operator new[]"},
      {"_ZThn8_N1AIiE1fEv", "non-virtual thunk to A<int>::f()", "non-virtual thunk to A<>::f"},
      {"_Z1fIiEDTplfp_Li1EET_", "decltype ({parm#1}+(1)) f<int>(int)", "f<>"},
      {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write"},
      {"_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$"
       "4drop17h0123456789abcdefE",
       "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "<Vec<> as Drop>::drop"},
      {"_RINvCs1_1a1fmEB2_", "a::f::<u32>", "a::f::<>"},
      {"_D3foo3barFiZv", "foo.bar(int)", "foo.bar"},
  };
  for (const auto& [symbol, full, brief] : cases) {
    EXPECT_EQ(demangle(symbol), full);
    EXPECT_EQ(short_name(full), brief);
  }
}

TEST(Demangle, LeavesOtherNamesWhole) {
  for (const char* name : {"main.(*T).Run", "[unknown code in a (1).so]", "a (1).so+0x10", "a::b<(",
                           "(below main)", ""}) {
    EXPECT_EQ(short_name(name), name);
  }
}

class FileSource : public SourceMap {
 public:
  explicit FileSource(const std::string& path) {
    DebugSearch search;
    search.may_download = false;
    file_ = ObjectFile::open(path, search);
  }
  std::uint64_t find(std::uint64_t address, std::vector<SourceFrame>& frames) override {
    return file_->find_source(address, frames);
  }

 private:
  std::unique_ptr<ObjectFile> file_;
};

std::string describe(SourceMap& source, std::uint64_t address) {
  std::vector<SourceFrame> frames;
  source.find(address, frames);
  std::string text;
  for (const SourceFrame& frame : frames)
    text += format_text("{} {}:{}\n", frame.function, frame.file, frame.line);
  return text;
}

TEST(SourceIndex, AnswersAsDwarfDoesAtEveryAddressOfTheLoader) {
  FileSource dwarf("/lib64/ld-linux-x86-64.so.2");
  const std::string bytes = build_source_index(dwarf);
  SourceIndex index(bytes_of(bytes));
  int inlined = 0;
  for (std::uint64_t address = 0; address < 0x30000; ++address) {
    const std::string expected = describe(dwarf, address);
    ASSERT_EQ(describe(index, address), expected) << address;
    inlined += std::count(expected.begin(), expected.end(), '\n') > 1 ? 1 : 0;
  }
  EXPECT_GT(inlined, 1000) << "libc6-dbg must be installed";
}

class IndexCacheTest : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  static std::string load(const IndexCache& cache, const char* key, const char* stamp) {
    const auto entry = cache.load(key, stamp);
    if (!entry) return "miss";
    return {reinterpret_cast<const char*>(entry->contents.data()), entry->contents.size()};
  }

  const fs::path root = testing::TempDir() + "index_cache_" + std::to_string(getpid());
  const fs::path folder = root / "symbols";
};

TEST_F(IndexCacheTest, MissesOnAnotherStampAndOnDamage) {
  const IndexCache cache(folder);
  cache.store("key", "old", "contents");
  EXPECT_EQ(load(cache, "key", "old"), "contents");
  EXPECT_EQ(load(cache, "key", "new"), "miss");
  std::fstream(folder / "key").seekp(-1, std::ios::end).put('z');
  EXPECT_EQ(load(cache, "key", "old"), "miss");
  fs::resize_file(folder / "key", 3);
  EXPECT_EQ(load(cache, "key", "old"), "miss");
}

TEST_F(IndexCacheTest, IsPrivateAndShunsAFolderThatOthersCanWrite) {
  IndexCache(folder).store("key", "stamp", "contents");
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  fs::permissions(folder, fs::perms::all);
  EXPECT_EQ(load(IndexCache(folder), "key", "stamp"), "miss");
}

TEST_F(IndexCacheTest, EvictsTheLeastRecentlyUsed) {
  const IndexCache cache(folder, 2500);
  const std::string contents(1000, 'x');
  const auto now = fs::file_time_type::clock::now();
  for (const auto& [key, age] : {std::pair("used", 2), std::pair("idle", 1)}) {
    cache.store(key, "", contents);
    fs::last_write_time(folder / key, now - std::chrono::hours(age));
  }
  EXPECT_EQ(load(cache, "used", ""), contents);
  cache.store("new", "", contents);
  EXPECT_EQ(load(cache, "idle", ""), "miss");
  EXPECT_EQ(load(cache, "used", ""), contents);
  EXPECT_EQ(load(cache, "new", ""), contents);
}

}  // namespace
}  // namespace callscope
