#include "symbols/jit_names.h"

#include <gtest/gtest.h>

namespace callscope {
namespace {

std::string jit_name_at(const JitNames& names, std::uint64_t address, std::uint64_t time = 0) {
  const JitNames::Symbol* symbol = names.find(address, time);
  return symbol == nullptr ? "none" : symbol->name;
}

template <typename... Fields>
std::string packed(Fields... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

std::string code_load(std::uint64_t time, std::uint64_t address, const std::string& name) {
  const auto size = static_cast<std::uint32_t>(56 + name.size() + 1);
  return packed(0U, size, time, 1U, 1U, address, address, 16UL, time) + name + '\0';
}

TEST(JitNames, ReadsPerfMapsAsRuntimesAndEditorsWriteThem) {
  JitNames names;
  names.add_perf_map(
      "\xef\xbb\xbf"
      "1000 10 first one\r\n\r\nrubbish\n0x2000\t0x20  LazyCompile:*f a.js:1\n3000 8 last");
  EXPECT_EQ(jit_name_at(names, 0x100f), "first one");
  EXPECT_EQ(jit_name_at(names, 0x1010), "none");
  EXPECT_EQ(jit_name_at(names, 0x2000), "LazyCompile:*f a.js:1");
  EXPECT_EQ(jit_name_at(names, 0x3007), "last");
}

TEST(JitNames, LaterLineOfAPerfMapWins) {
  JitNames names;
  names.add_perf_map("1000 100 wide\n1010 10 narrow\n");
  EXPECT_EQ(jit_name_at(names, 0x1010), "narrow");
  EXPECT_EQ(jit_name_at(names, 0x1020), "wide");
}

TEST(JitNames, JitdumpNamesFollowTimeAndSurviveACut) {
  const std::string whole = packed(0x4a695444U, 1U, 40U, 62U, 0U, 1U, 0UL, 0UL) +
                            code_load(10, 0x1000, "earlier") + code_load(20, 0x1000, "later");
  JitNames names;
  names.add_jitdump(whole);
  EXPECT_EQ(jit_name_at(names, 0x1000, 19), "earlier");
  EXPECT_EQ(jit_name_at(names, 0x1000, 20), "later");
  JitNames cut;
  cut.add_jitdump(std::string_view(whole).substr(0, whole.size() - 20));
  EXPECT_EQ(jit_name_at(cut, 0x1000, 20), "earlier");
}

}  // namespace
}  // namespace callscope
