#include "engine/translate/code_regions.h"

#include <absl/container/flat_hash_map.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <string>

#include "engine/runtime/memory.h"
#include "engine/runtime/session.h"
#include "engine/runtime/text.h"
#include "engine/translate/code_cache.h"
#include "engine/translate/code_guards.h"
#include "engine/translate/instruction.h"

namespace callscope::engine {
namespace {

// Smaller regions tend to be part of a heap, whose other data share their pages.
constexpr std::uint64_t kSmallestGuardedRegion = std::uint64_t{64} << 10;

// Memory that is executable, or that was and has not been unmapped since, or that is not anonymous.
struct Region {
  Address end;
  CodeArea* area;
  int protection;
  bool is_shared;
  bool is_anonymous;  // And private, so that only this mapping can change it.

  [[nodiscard]] bool is_executable() const { return (protection & PROT_EXEC) != 0; }
  [[nodiscard]] bool is_writable() const { return (protection & PROT_WRITE) != 0; }
  [[nodiscard]] bool is_stable() const {
    return area != nullptr && !is_shared && is_executable() && !is_writable();
  }
};

using Regions = std::map<Address, Region>;

struct RegionRange {
  Regions::iterator first;
  Regions::iterator last;

  [[nodiscard]] Regions::iterator begin() const { return first; }
  [[nodiscard]] Regions::iterator end() const { return last; }
};

Regions regions;
std::deque<CodeArea> areas;
absl::flat_hash_map<std::uint32_t, FunctionKey> first_function_of_object;
absl::flat_hash_map<Address, FunctionKey> generated_functions;
FunctionKey next_function = 1;

Regions::iterator region_at(Address address) {
  const auto after = regions.upper_bound(address);
  if (after == regions.begin() || std::prev(after)->second.end <= address) return regions.end();
  return std::prev(after);
}

void split_at(Address address) {
  const auto found = region_at(address);
  if (found == regions.end() || found->first == address) return;
  regions.emplace(address, found->second);
  found->second.end = address;
}

// Returns the regions inside the range, after cutting those that cross its ends.
RegionRange isolate(Address start, Address end) {
  for (const Address edge : {start, end}) {
    const auto found = region_at(edge);
    // Translations assume that a stable region stays whole.
    if (found != regions.end() && found->first != edge && found->second.is_stable()) {
      code_cache().discard_area(*found->second.area);
    }
    split_at(edge);
  }
  return {regions.lower_bound(start), regions.lower_bound(end)};
}

void find_function(Address address, Place& place) {
  const CodeArea& area = *place.area;
  const Address in_file = address - area.bias;
  const auto after = std::ranges::upper_bound(area.ranges, in_file, {}, &shared::CodeRange::start);
  const shared::CodeRange* before = after == area.ranges.begin() ? nullptr : &*std::prev(after);
  if (before != nullptr && in_file < before->end) {
    place.function_index = before->function;
    place.function = area.first_function + before->function;
    place.piece_start = std::max(place.piece_start, before->start + area.bias);
    place.piece_end = std::min(place.piece_end, before->end + area.bias);
    place.triggers = before->triggers;
    place.is_entry = in_file == before->entry;
    place.is_stub = before->kind == shared::CodeKind::kStub;
    place.is_named_entry = place.is_entry && before->kind == shared::CodeKind::kNamed;
    return;
  }
  place.function = area.first_function - 1;
  if (before != nullptr) place.piece_start = std::max(place.piece_start, before->end + area.bias);
  if (after != area.ranges.end())
    place.piece_end = std::min(place.piece_end, after->start + area.bias);
}

// A guarded run lies in one page, so an instruction that may reach into the next stays checked.
void keep_to_page(Address address, Place& place) {
  place.piece_start = round_down(address, kPageBytes);
  place.piece_end = place.piece_start + kPageBytes;
  const Address last_whole = place.piece_end - kMostInstructionBytes;
  if (!is_guarded(address)) {
    place.can_be_guarded = true;
  } else if (address <= last_whole) {
    place.is_guarded = true;
    place.piece_end = last_whole + 1;
  }
}

// Asks the collector about the mapping at `start`, with the request that the thread holds.
CodeArea* describe(Thread& thread, Address start) {
  const shared::ObjectDescription& answer = thread.counts.header.request.answer;
  if (!ask_collector(thread.slot) || answer.object == shared::kGeneratedObject) return nullptr;
  const auto [known, is_new] = first_function_of_object.emplace(answer.object, next_function + 1);
  if (is_new) next_function += answer.function_count + 1;
  if (next_function >= kGeneratedCode) fail("the program has more functions than can be counted");
  return &areas.emplace_back(
      CodeArea{.object = answer.object,
               .bias = start - answer.start_address,
               .ranges = {&session().code_ranges[answer.first_range], answer.range_count},
               .first_function = known->second,
               .runs = {}});
}

CodeArea* describe_file(Thread& thread, const Mapping& mapping) {
  struct stat status {};
  if (fstat(mapping.descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  shared::Request& request = thread.counts.header.request;
  request = {.kind = shared::RequestKind::kDescribeFile,
             .block = kNone,
             .descriptor = mapping.descriptor,
             .device = status.st_dev,
             .inode = status.st_ino,
             .file_offset = mapping.file_offset,
             .length = mapping.length,
             .answer = {},
             .text = {}};
  store_text(request.text, {path_of_descriptor(mapping.descriptor)});
  return describe(thread, mapping.start);
}

}  // namespace

std::string path_of_descriptor(int descriptor) {
  const std::string link = "/proc/thread-self/fd/" + std::to_string(descriptor);
  std::array<char, PATH_MAX> path;
  const ssize_t length = readlink(link.c_str(), path.data(), path.size());
  return {path.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

bool Place::flags_are_dead_at(Address address) const {
  if (is_guarded) return flags_are_dead(address, piece_start, piece_start + kPageBytes);
  return is_stable && flags_are_dead(address, region_start, region_end);
}

Place locate(Address address) {
  const auto found = region_at(address);
  if (found == regions.end() || !found->second.is_executable()) return {};
  const auto& [start, region] = *found;
  const auto next = std::next(found);
  const bool continues =
      next != regions.end() && next->first == region.end && next->second.is_executable();
  Place place{.area = region.area,
              .is_stable = region.is_stable(),
              .region_start = start,
              .region_end = region.end,
              .readable_end = continues ? next->second.end : region.end,
              .piece_start = start,
              .piece_end = region.end};
  if (place.area != nullptr) find_function(address, place);
  // A simulation would see a write twice if it faults.
  if (region.is_writable() && region.is_anonymous && region.end - start >= kSmallestGuardedRegion &&
      !settings().simulates()) {
    keep_to_page(address, place);
  }
  // A function that only passes a call on may look just like a thunk, so its name counts for more.
  if (place.is_stable && !place.is_named_entry && starts_retpoline(address, region.end))
    place.is_stub = true;
  return place;
}

bool is_writable_code(Address address) {
  const auto found = region_at(address);
  return found != regions.end() && found->second.is_writable();
}

FunctionKey called_function(const Place& place, Address address) {
  if (place.area != nullptr) return place.function;
  const FunctionKey next = kGeneratedCode + 1 + generated_functions.size();
  return generated_functions.emplace(address, next).first->second;
}

void note_mapped(Thread& thread, const Mapping& mapping) {
  note_unmapped(mapping.start, mapping.length);
  const bool is_executable = (mapping.protection & PROT_EXEC) != 0;
  const bool is_anonymous = mapping.descriptor < 0 && !mapping.is_shared;
  if (is_anonymous && !is_executable) return;
  CodeArea* area =
      mapping.descriptor >= 0 && is_executable ? describe_file(thread, mapping) : nullptr;
  regions[mapping.start] = {mapping.start + round_up(mapping.length, kPageBytes), area,
                            mapping.protection, mapping.is_shared, is_anonymous};
}

void note_vdso(Thread& thread, Address start, std::uint64_t length) {
  thread.counts.header.request = {.kind = shared::RequestKind::kDescribeVdso, .length = length};
  regions[start] = {start + length, describe(thread, start), PROT_READ | PROT_EXEC, false, false};
}

void note_unmapped(Address start, std::uint64_t length) {
  const Address end = start + round_up(length, kPageBytes);
  forget_guards(start, end);
  const auto inside = isolate(start, end);
  for (const auto& [region_start, region] : inside) {
    if (region.is_stable()) code_cache().discard_area(*region.area);
    code_cache().discard_checked_code(region_start, region.end);
  }
  regions.erase(inside.begin(), inside.end());
}

void note_protected(Address start, std::uint64_t length, int protection) {
  const Address end = start + round_up(length, kPageBytes);
  const bool executable = (protection & PROT_EXEC) != 0;
  std::vector<std::pair<Address, Address>> gaps;
  Address covered = start;
  for (auto& [region_start, region] : isolate(start, end)) {
    gaps.emplace_back(covered, region_start);
    covered = region.end;
    if (region.protection == protection) continue;
    if (region.is_stable()) code_cache().discard_area(*region.area);
    if ((protection & PROT_READ) == 0) {
      code_cache().discard_checked_code(region_start, region.end);
    } else if (region.is_executable() != executable) {
      code_cache().suspend_checked_code(region_start, region.end, !executable);
    }
    region.protection = protection;
  }
  gaps.emplace_back(covered, end);
  for (const auto& [gap_start, gap_end] : gaps) {
    if (executable && gap_start < gap_end)
      regions[gap_start] = {gap_end, nullptr, protection, false, true};
  }
}

void note_moved(Address old_start, std::uint64_t old_length, Address start, std::uint64_t length,
                bool keeps_old) {
  const auto found = region_at(old_start);
  std::optional<Region> moved;
  if (found != regions.end()) moved = found->second;
  if (!keeps_old) note_unmapped(old_start, old_length);
  note_unmapped(start, length);
  if (!moved) return;
  moved->end = start + round_up(length, kPageBytes);
  if (moved->area != nullptr) {
    moved->area = &areas.emplace_back(*moved->area);
    moved->area->bias += start - old_start;
    moved->area->runs.clear();
  }
  regions[start] = *moved;
}

}  // namespace callscope::engine
