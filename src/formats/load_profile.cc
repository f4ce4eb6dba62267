#include "formats/load_profile.h"

#include <array>

#include "profile/profile_file.h"

namespace callscope {
namespace {

struct Signature {
  std::string_view first_bytes;
  std::string_view description;
};

// Files that are easily mistaken for a profile of ours.
constexpr std::array<Signature, 5> kForeignFiles{{
    {"# callgrind format", "a Callgrind file"},
    {"PERFILE2", "a perf.data file"},
    {"gmon", "a gprof file"},
    {"\x1f\x8b", "a gzip file"},
    {"\177ELF", "an ELF binary"},
}};

}  // namespace

Profile load_profile(InputFile& input) {
  for (const Signature& foreign : kForeignFiles) {
    if (input.first_bytes(foreign.first_bytes.size()) == foreign.first_bytes) {
      throw Error("{} is {}, not a callscope profile. Record one with 'callscope count'.",
                  input.name(), foreign.description);
    }
  }
  return read_profile(input);
}

}  // namespace callscope
