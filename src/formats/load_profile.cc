#include "formats/load_profile.h"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "formats/callgrind_fields.h"
#include "formats/callgrind_reader.h"
#include "formats/folded_reader.h"
#include "formats/pprof_reader.h"
#include "profile/profile_check.h"
#include "profile/profile_file.h"
#include "sample/perf_data.h"

namespace callscope {
namespace {

constexpr std::size_t kTellingBytes = std::size_t{64} << 10U;

// Files that are easily mistaken for a profile that we read.
void refuse_lookalike(std::string_view start, const std::string& name) {
  struct Lookalike {
    std::string_view first_bytes;
    std::string_view description;
  };
  constexpr std::string_view kUtf16 = "UTF-16 text. Save it as UTF-8";
  constexpr std::array<Lookalike, 6> kLookalikes{{
      {{"gmon\1\0", 6}, "a gprof file, which callscope does not read. Use gprof"},
      {"\177ELF", "an ELF binary. Record a profile of it with 'callscope count'"},
      {"\xff\xfe", kUtf16},
      {"\xfe\xff", kUtf16},
      {"\xfd"
       "7zXZ",
       "compressed with xz. Unpack it first"},
      {"\x28\xb5\x2f\xfd", "compressed with zstd. Unpack it first"},
  }};
  for (const Lookalike& lookalike : kLookalikes) {
    if (start.starts_with(lookalike.first_bytes)) {
      throw Error("{} is {}.", name, lookalike.description);
    }
  }
}

bool is_text(std::string_view bytes) {
  constexpr std::size_t kEnough = 256;  // A pprof file starts with small numbers.
  return std::ranges::none_of(bytes.substr(0, kEnough),
                              [](char byte) { return byte >= '\0' && byte < '\t'; });
}

// Empty if there are only blank lines and comments.
std::string_view first_telling_line(std::string_view text) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trimmed(text.substr(0, end));
    if (!line.empty() && (line.front() != '#' || line == "# callgrind format")) return line;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return {};
}

bool starts_callgrind(std::string_view line) {
  constexpr std::array<std::string_view, 16> kStarts{"# callgrind format",
                                                     "version:",
                                                     "creator:",
                                                     "cmd:",
                                                     "pid:",
                                                     "part:",
                                                     "thread:",
                                                     "desc:",
                                                     "positions:",
                                                     "events:",
                                                     "event:",
                                                     "summary:",
                                                     "ob=",
                                                     "fl=",
                                                     "fn=",
                                                     "==== NEW PROFILING"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) {
    // A folded stack may start with a function such as "event::poll".
    return line.starts_with(start) && !line.substr(start.size()).starts_with(':');
  });
}

bool starts_folded(std::string_view line) {
  if (line.starts_with("{\"") || line.starts_with("<?xml")) return false;
  return is_digit(line.back()) || line.find(';') != std::string_view::npos ||
         line.size() > kTellingBytes / 2;
}

Profile read_foreign_profile(InputFile& input, Detail detail) {
  const std::string_view start = input.first_bytes(kTellingBytes);
  if (sample::looks_like_perf_data(start)) return sample::read_perf_data(input);
  refuse_lookalike(start, input.name());
  const std::string_view line = first_telling_line(start);
  if (starts_callgrind(line)) return read_callgrind(input, detail);
  if (!is_text(start)) {
    if (looks_like_pprof(start)) return read_pprof(input);
  } else if (line.empty()) {
    throw Error("{} is empty. Record a profile with 'callscope count'.", input.name());
  } else if (starts_folded(line)) {
    return read_folded(input);
  }
  throw Error(
      "{} is not a profile. callscope reads its own files, those of Callgrind, Cachegrind, pprof "
      "and perf, and folded stacks.",
      input.name());
}

// Tables grow by doubling, and reusing what they free is quicker than faulting in new pages.
void keep_freed_memory() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace

Profile load_profile(InputFile& input, Detail detail) {
  static std::once_flag is_tuned;
  std::call_once(is_tuned, keep_freed_memory);
  input.unpack_gzip();
  if (looks_like_profile(input.first_bytes(kTellingBytes))) return read_profile(input);
  Profile profile = read_foreign_profile(input, detail);
  try {
    check_profile(profile);
  } catch (const Error& defect) {
    throw Error("{} is corrupt: {}. Copy it again or record it anew.", input.name(), defect.what());
  }
  return profile;
}

}  // namespace callscope
