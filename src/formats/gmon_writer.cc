// A histogram has one 16-bit counter for every two bytes of code. gprof adds up records that cover
// the same addresses, so a page with larger costs is written several times.
#include "formats/gmon_writer.h"

#include <sys/gmon_out.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/sampling.h"
#include "analysis/summed_threads.h"
#include "analysis/totals.h"
#include "support/text.h"

namespace callscope {
namespace {

constexpr std::uint64_t kBinBytes = 2;
constexpr std::uint64_t kBinsPerPage = 1024;
constexpr std::uint64_t kFullBin = UINT16_MAX;
constexpr std::uint64_t kMostCopies = 1000;  // Of one record.

using Histogram = std::map<std::uint64_t, std::uint64_t>;  // By address / kBinBytes.

void append_little_endian(std::string& bytes, std::uint64_t value, std::size_t size) {
  for (; size > 0; --size, value >>= 8U) bytes += static_cast<char>(value);
}

ObjectId choose_object(const Profile& profile, std::string_view wanted) {
  for (ObjectId id = 0; id < profile.objects.size() && !wanted.empty(); ++id) {
    const std::string_view path = profile.strings[profile.objects[id].path];
    if (path == wanted || base_name(path) == wanted) return id;
  }
  if (!wanted.empty())
    throw UnfitProfile("it has no object '{}'. See 'report --by object'.", wanted);
  if (const std::optional<ObjectId> program = main_program(profile)) return *program;
  throw UnfitProfile("it does not show which file is the program. Name one with --object.");
}

Histogram histogram_of(const Profile& profile, ObjectId object,
                       const std::vector<std::uint64_t>& costs) {
  std::vector<std::uint64_t> last_address(profile.functions.size());
  for (const Location& location : profile.locations) {
    last_address[location.function] = std::max(last_address[location.function], location.address);
  }
  Histogram histogram;
  for (LocationId id = 0; id < costs.size(); ++id) {
    const Location& location = profile.locations[id];
    const Function& function = profile.functions[location.function];
    if (costs[id] == 0 || function.object != object || location.address == 0) continue;
    // gprof gives a whole bin to a function that starts in it, with the `ret` of the one before.
    const bool is_last =
        location.address == last_address[location.function] && location.address > function.address;
    histogram[(location.address - (is_last ? 1 : 0)) / kBinBytes] += costs[id];
  }
  return histogram;
}

struct GmonUnit {
  std::uint64_t divisor = 1;  // Of costs.
  std::uint64_t rate = 1;     // Counts in one `name`.
  std::string name;
};

GmonUnit choose_unit(const Event& event, const Histogram& histogram) {
  std::uint64_t largest = 0;
  for (const auto& [bin, cost] : histogram) largest = std::max(largest, cost);
  constexpr std::array<const char*, 5> kPrefixes{"", "k", "M", "G", "T"};
  GmonUnit unit;
  std::size_t prefix = 0;
  for (; largest / unit.divisor > kFullBin * kMostCopies; ++prefix) unit.divisor *= 1000;
  const double per_second = 1e9 / static_cast<double>(unit.divisor);
  if (const auto nanoseconds = nanoseconds_per_unit(event);
      nanoseconds && *nanoseconds <= per_second) {
    return {unit.divisor, static_cast<std::uint64_t>(per_second / *nanoseconds), "seconds"};
  }
  unit.name = kPrefixes.at(prefix) + printable(event.name);
  return unit;
}

void write_page(std::uint64_t first_bin, std::vector<std::uint64_t> counts, const GmonUnit& unit,
                OutputFile& output) {
  std::string header(1, GMON_TAG_TIME_HIST);
  append_little_endian(header, first_bin * kBinBytes, 8);
  append_little_endian(header, (first_bin + counts.size()) * kBinBytes, 8);
  append_little_endian(header, counts.size(), 4);
  append_little_endian(header, unit.rate, 4);
  std::string dimension = unit.name.substr(0, sizeof(gmon_hist_hdr::dimen) - 1);
  dimension.resize(sizeof(gmon_hist_hdr::dimen));
  header += dimension + unit.name.front();
  while (std::ranges::any_of(counts, [](std::uint64_t count) { return count != 0; })) {
    std::string record = header;
    for (std::uint64_t& count : counts) {
      append_little_endian(record, std::min(count, kFullBin), 2);
      count -= std::min(count, kFullBin);
    }
    output.write(record);
  }
}

void write_histogram(const Histogram& histogram, const GmonUnit& unit, OutputFile& output) {
  std::uint64_t sum = 0;  // What rounding takes from one bin goes to the next.
  for (auto entry = histogram.begin(); entry != histogram.end();) {
    const std::uint64_t first_bin = entry->first;
    std::vector<std::uint64_t> counts;
    for (; entry != histogram.end() && entry->first / kBinsPerPage == first_bin / kBinsPerPage;
         ++entry) {
      counts.resize(entry->first - first_bin + 1);
      counts.back() = (sum + entry->second) / unit.divisor - sum / unit.divisor;
      sum += entry->second;
    }
    write_page(first_bin, std::move(counts), unit, output);
  }
}

void write_arcs(const Profile& profile, ObjectId object, const CallEdges& calls,
                OutputFile& output) {
  for (std::size_t edge = 0; edge < calls.site.size(); ++edge) {
    const Location& site = profile.locations[calls.site[edge]];
    const Function& callee = profile.functions[calls.callee[edge]];
    if (callee.object != object || profile.functions[site.function].object != object) continue;
    if (calls.count[edge] / UINT32_MAX > kMostCopies) {
      throw UnfitProfile("a count of calls is too large for gprof. Choose another format.");
    }
    for (std::uint64_t left = calls.count[edge], count = 0; left != 0; left -= count) {
      count = std::min<std::uint64_t>(left, UINT32_MAX);
      std::string record(1, GMON_TAG_CG_ARC);
      append_little_endian(record, site.address, 8);
      append_little_endian(record, callee.address, 8);
      append_little_endian(record, count, 4);
      output.write(record);
    }
  }
}

}  // namespace

std::string_view write_gmon(const Profile& profile, std::string_view object_name,
                            OutputFile& output) {
  if (!has_addresses(profile)) {
    throw UnfitProfile("it has no addresses, which gprof needs. Record it with 'callscope count'.");
  }
  const ObjectId object = choose_object(profile, object_name);
  const SummedThreads sums = sum_threads(profile);
  const Histogram histogram = histogram_of(profile, object, sums.self[0]);
  std::string header = GMON_MAGIC;
  append_little_endian(header, GMON_VERSION, 4);
  header.resize(sizeof(gmon_hdr));
  output.write(header);
  write_histogram(histogram, choose_unit(profile.events[0], histogram), output);
  write_arcs(profile, object, sums.calls, output);
  return profile.strings[profile.objects[object].path];
}

}  // namespace callscope
