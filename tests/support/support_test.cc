#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "support/input_file.h"
#include "support/output_file.h"
#include "support/output_name.h"
#include "support/task_status.h"
#include "support/text.h"

namespace callscope {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

TEST(Text, PrintableEscapesOnlyWhatIsNoText) {
  EXPECT_EQ(printable("größe<λ> 😀"), "größe<λ> 😀");
  EXPECT_EQ(printable("a\n\x1b[2J\x7f"), R"(a\x0a\x1b[2J\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");          // A C1 control.
  EXPECT_EQ(printable("\xc0\xaf"), R"(\xc0\xaf)");          // Overlong.
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");  // A surrogate.
  EXPECT_EQ(printable("x\xe2\x82"), R"(x\xe2\x82)");        // Cut.
}

TEST(TaskStatus, NameMayLookLikeFields) {
  const TaskStatus status = parse_task_status(
      "42 (a) Z 1 (b) S 7 42 42 0 -1 0 9 9 9 9 300 200 9 9 20 0 1 0 800 9 9 9 9 9 4096 9\n");
  const std::uint64_t tick = 1'000'000'000 / sysconf(_SC_CLK_TCK);
  EXPECT_EQ(status.name, "a) Z 1 (b");
  EXPECT_EQ(status.state, 'S');
  EXPECT_EQ(status.parent, 7);
  EXPECT_EQ(status.cpu_time, 500 * tick);
  EXPECT_EQ(status.started_after_boot, 800 * tick);
  EXPECT_EQ(status.stack_start, 4096U);
}

TEST(TaskStatus, OnlyAThreadOfThatProcessIsAlive) {
  EXPECT_TRUE(read_task_status(getpid(), gettid()).is_alive());
  EXPECT_FALSE(read_task_status(getppid(), gettid()).is_alive());
  EXPECT_FALSE(parse_task_status("42 (cut) S 7 42").is_alive());
}

TEST(Text, ElisionCountsCharacters) {
  EXPECT_EQ(elide_middle("äöüäöü", 6), "äöüäöü");
  EXPECT_EQ(elide_middle("äöü12345ßé", 8), "äö...5ßé");
}

TEST(Text, Commas) {
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(100000), "100,000");
  EXPECT_EQ(with_commas(UINT64_MAX), "18,446,744,073,709,551,615");
}

TEST(OutputName, ExpandsPlaceholders) {
  setenv("OMPI_COMM_WORLD_RANK", "12", 1);
  setenv("CALLSCOPE_TEST_NAME", "%p", 1);
  std::string host(256, '\0');
  gethostname(host.data(), host.size());
  EXPECT_EQ(expand_output_name("a.%p.%r.%q{CALLSCOPE_TEST_NAME}.%%p}", 34), "a.34.12.%p.%p}");
  EXPECT_EQ(expand_output_name("%h", 0), host.c_str());
  for (const char* wrong : {"%", "%x", "%q", "%q{A", "%q{}", "%q{CALLSCOPE_TEST_UNSET}"}) {
    EXPECT_THROW(expand_output_name(wrong, 0), Error) << wrong;
  }
}

class OutputFileTest : public testing::Test {
 protected:
  OutputFileTest() { fs::create_directory(directory_); }
  ~OutputFileTest() override { fs::remove_all(directory_); }

  [[nodiscard]] std::string path(const char* name) const { return directory_ / name; }

  void write(const char* name, std::string_view text) const {
    OutputFile output(path(name), OutputFile::Previous::kKeepAsOld);
    output.write(text);
    output.commit();
  }

  [[nodiscard]] Files files() const {
    Files found;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory_)) {
      if (entry.is_directory()) continue;
      found[entry.path().filename()] = InputFile(entry.path()).first_bytes(100);
    }
    return found;
  }

 private:
  fs::path directory_ = testing::TempDir() + "callscope-output-" + std::to_string(getpid());
};

TEST_F(OutputFileTest, KeepsOnePreviousFile) {
  write("p", "1");
  EXPECT_EQ(files(), (Files{{"p", "1"}}));
  write("p", "2");
  write("p", "3");
  EXPECT_EQ(files(), (Files{{"p", "3"}, {"p.old", "2"}}));
}

TEST_F(OutputFileTest, ChangesNothingWithoutCommit) {
  write("p", "1");
  {
    OutputFile output(path("p"), OutputFile::Previous::kKeepAsOld);
    output.write("2");
    output.flush();
  }
  EXPECT_EQ(files(), (Files{{"p", "1"}}));
}

TEST_F(OutputFileTest, LosesNeitherFileIfTheOldOneCannotBeKept) {
  write("p", "1");
  fs::create_directory(path("p.old"));
  EXPECT_THROW(write("p", "2"), Error);
  const Files found = files();
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found.begin()->second, "2");
  EXPECT_EQ(found.at("p"), "1");
}

TEST_F(OutputFileTest, KeepsPermissions) {
  write("p", "1");
  fs::permissions(path("p"), fs::perms::owner_all);
  write("p", "2");
  EXPECT_EQ(fs::status(path("p")).permissions(), fs::perms::owner_all);
}

}  // namespace
}  // namespace callscope
