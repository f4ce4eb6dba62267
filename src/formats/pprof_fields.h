// The field numbers of pprof's profile.proto that callscope reads or writes.
#pragma once

#include <cstdint>
#include <string_view>

namespace callscope::pprof {

enum ProfileField : std::uint32_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kString = 6,
  kTimeNanos = 9,
  kDurationNanos = 10,
  kPeriodType = 11,
  kPeriod = 12,
  kComment = 13,
  kDefaultSampleType = 14,
};

enum ValueTypeField : std::uint32_t { kType = 1, kUnit = 2 };
enum SampleField : std::uint32_t { kLocationIds = 1, kValues = 2, kLabel = 3 };
enum LabelField : std::uint32_t { kLabelKey = 1, kLabelText = 2, kLabelNumber = 3 };

// The first field of a mapping, a location and a function.
inline constexpr std::uint32_t kId = 1;

enum MappingField : std::uint32_t {
  kMemoryStart = 2,
  kMemoryLimit = 3,
  kFileOffset = 4,
  kPath = 5,
  kBuildId = 6,
  kHasFunctions = 7,
  kHasFiles = 8,
  kHasLines = 9,
};

enum LocationField : std::uint32_t { kMappingId = 2, kAddress = 3, kLine = 4 };
enum LineField : std::uint32_t { kFunctionId = 1, kLineNumber = 2 };
enum FunctionField : std::uint32_t { kName = 2, kSystemName = 3, kFile = 4, kStartLine = 5 };

// The labels and comments by which callscope's files keep what the format has no field for.
inline constexpr std::string_view kPidLabel = "pid";
inline constexpr std::string_view kTidLabel = "tid";
inline constexpr std::string_view kThreadLabel = "thread";
inline constexpr std::string_view kCommandLabel = "command";
inline constexpr std::string_view kCommandComment = "Command: ";
inline constexpr std::string_view kRankComment = "Rank: ";
inline constexpr std::string_view kCaveatComment = "Caveat: ";

}  // namespace callscope::pprof
