#include "report/listings.h"

#include <elf.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/error.h"
#include "support/text.h"

namespace callscope {
namespace {

using RowsByPosition = std::map<std::uint64_t, ListingRow>;  // By line or by address.

// Keeps the rows that matter and their neighbours. `rows` must hold all of those.
void choose_rows(RowsByPosition& rows, const ListingChoice& choice, bool are_lines,
                 Listing& listing) {
  std::vector<std::uint64_t> numbers;  // Neighbours differ by one.
  std::vector<std::uint64_t> mattering;
  for (const auto& [position, row] : rows) {
    numbers.push_back(are_lines ? position : numbers.size());
    if (choice.matters(row)) mattering.push_back(numbers.back());
    if (!row.place.costs.empty()) listing.self += row.place.costs[choice.event];
  }
  auto number = numbers.begin();
  std::uint64_t previous = 0;
  for (auto& [position, row] : rows) {
    const std::uint64_t own = *number++;
    const auto near = std::ranges::lower_bound(mattering, own - std::min(own, choice.context));
    if (near == mattering.end() || (*near > own && *near - own > choice.context)) continue;
    row.follows_gap = !listing.rows.empty() && own != previous + 1;
    previous = own;
    listing.rows.push_back(std::move(row));
  }
}

template <typename Item, typename Matches>
Item& find_or_add(std::vector<Item>& items, const Item& blank, Matches matches) {
  const auto found = std::ranges::find_if(items, matches);
  return found == items.end() ? items.emplace_back(blank) : *found;
}

void add_to_line(const CodePlace& place, CodePlace& line) {
  line.costs.resize(place.costs.size());
  for (EventId event = 0; event < line.costs.size(); ++event)
    line.costs[event] += place.costs[event];
  for (const CodeCall& call : place.calls) {
    CodeCall& sum = find_or_add(line.calls, {call.callee},
                                [&](const CodeCall& each) { return each.callee == call.callee; });
    sum.count += call.count;
    sum.cost += call.cost;
  }
  for (const CodeJump& jump : place.jumps) {
    const Location target{0, jump.target.function, jump.target.file, jump.target.line};
    if (!jump.is_conditional && target == line.location) continue;
    CodeJump& sum =
        find_or_add(line.jumps, {target, 0, 0, jump.is_conditional}, [&](const CodeJump& each) {
          return each.target == target && each.is_conditional == jump.is_conditional;
        });
    sum.taken += jump.taken;
    sum.not_taken += jump.not_taken;
  }
}

std::map<StringId, RowsByPosition> sum_by_line(const Profile& profile,
                                               const std::vector<CodePlace>& code, EventId event) {
  std::map<StringId, RowsByPosition> files;
  for (const CodePlace& place : code) {
    const auto row_at = [&](StringId file, std::uint32_t line) -> ListingRow& {
      ListingRow& row = files[file][line];
      row.place.location = {0, place.location.function, file, line};
      return row;
    };
    add_to_line(place, row_at(place.location.file, place.location.line).place);
    std::uint64_t cost = place.costs[event];
    for (const CodeCall& call : place.calls) cost += call.cost;
    std::set<std::tuple<StringId, std::uint32_t, StringId>> charged;  // Inlining can be recursive.
    for (InlineFrameId id = place.location.inline_frame; id != kNoId;
         id = profile.inline_frames[id].outer) {
      const InlineFrame& frame = profile.inline_frames[id];
      if (!charged.emplace(frame.call_file, frame.call_line, frame.name).second) continue;
      find_or_add(row_at(frame.call_file, frame.call_line).inlined, {frame.name},
                  [&](const InlinedCost& each) { return each.name == frame.name; })
          .cost += cost;
    }
  }
  return files;
}

void add_source_text(const RecordedFiles::Source& source, std::uint64_t context,
                     RowsByPosition& rows) {
  std::vector<std::uint64_t> lines;
  for (const auto& [line, row] : rows) lines.push_back(line);
  context = std::min(context, source.lines.size());
  std::uint64_t next = 1;
  for (const std::uint64_t line : lines) {
    next = std::max(next, line - std::min(line, context));
    for (; line != 0 && next <= std::min(line + context, source.lines.size()); ++next) {
      rows[next].place.location.line = static_cast<std::uint32_t>(next);
      rows[next].text = source.lines[next - 1];
    }
  }
}

void check_source(const RecordedFiles::Source& source, std::uint64_t last_line,
                  std::optional<std::int64_t> built_by, Listing& listing) {
  if (listing.file == 0) {
    listing.problems.emplace_back("This code has no line numbers. Build it with -g, or see --asm.");
  } else if (source.path.empty()) {
    listing.problems.emplace_back(
        "Cannot find this file. Say where it is with --source-map OLD=NEW.");
  } else if (last_line > source.lines.size()) {
    listing.has_changed = true;
    listing.problems.push_back(
        format_text("This file has changed: line {} ran, but it has only {}.", last_line,
                    counted(source.lines.size(), "line", "lines")));
  } else if (built_by && source.modified > *built_by) {
    listing.has_changed = true;
    listing.problems.emplace_back("This file is newer than the program, and may have changed.");
  }
}

// A sampler knows a call only by the last byte of its instruction, so such rows join the one at
// `start`. But a row with a cost of its own always starts an instruction. Returns where the next
// does.
std::uint64_t absorb_rows_before(std::uint64_t end, RowsByPosition::iterator start,
                                 RowsByPosition& rows) {
  for (auto next = std::next(start); next != rows.end() && next->first < end;
       next = rows.erase(next)) {
    const CodePlace& inside = next->second.place;
    if (next->second.text || std::ranges::count(inside.costs, 0U) != std::ssize(inside.costs))
      return next->first;
    Location& location = start->second.place.location;
    if (location.line == 0)
      location = {location.address, inside.location.function, inside.location.file,
                  inside.location.line};
    add_to_line(inside, start->second.place);
  }
  return end;
}

// Adds the instructions that did not run, too.
void add_assembly_text(const ElfFile& elf, const CodeMap& code_map,
                       const Disassembler& disassembler, RowsByPosition& rows) {
  std::uint64_t position = 0;  // The row itself may be absorbed by one before it.
  for (auto row = rows.begin(); row != rows.end(); row = rows.upper_bound(position)) {
    position = row->first;
    if (row->second.text) continue;
    const CodeRange* range = code_map.find(row->first);
    const std::uint64_t end = range == nullptr ? row->first + 1 : range->end;
    for (std::uint64_t address = range == nullptr ? row->first : range->start; address < end;) {
      const Bytes bytes = elf.loaded_from(address);
      if (bytes.empty()) break;
      Disassembler::Instruction instruction = disassembler.decode(bytes, address);
      const auto here = rows.try_emplace(address).first;
      here->second.place.location.address = address;
      here->second.text = std::move(instruction.text);
      address += instruction.length;
      address = absorb_rows_before(address, here, rows);
    }
  }
}

}  // namespace

bool ListingChoice::matters(const ListingRow& row) const {
  if (row.place.costs.empty() && row.inlined.empty()) return false;
  const std::uint64_t self = row.place.costs.empty() ? 0 : row.place.costs[event];
  std::uint64_t inclusive = self;
  for (const CodeCall& call : row.place.calls) inclusive += call.cost;
  for (const InlinedCost& inlined : row.inlined) inclusive += inlined.cost;
  return matters(self, inclusive);
}

std::vector<Listing> list_sources(const Profile& profile, FunctionId function,
                                  const std::vector<CodePlace>& code, const ListingChoice& choice,
                                  RecordedFiles& files) {
  const Function& row = profile.functions[function];
  std::vector<Listing> listings;
  for (auto& [file, rows] : sum_by_line(profile, code, choice.event)) {
    const RecordedFiles::Source& source = files.source(file);
    Listing listing{.file = file, .found_at = source.path};
    check_source(source, rows.rbegin()->first, files.binary(row.object).built_by, listing);
    add_source_text(source, choice.context, rows);
    choose_rows(rows, choice, true, listing);
    for (ListingRow& each : listing.rows) each.follows_gap &= each.text.has_value();
    if (!listing.rows.empty()) listings.push_back(std::move(listing));
  }
  std::ranges::stable_sort(listings, std::greater(), [&](const Listing& listing) {
    return std::pair(listing.file == row.file, listing.self);
  });
  return listings;
}

Listing list_instructions(ObjectId object, const std::vector<CodePlace>& code,
                          const ListingChoice& choice, Disassembler::Syntax syntax,
                          RecordedFiles& files) {
  RowsByPosition rows;
  for (const CodePlace& place : code) {
    const auto [row, is_new] = rows.try_emplace(place.location.address, ListingRow{place});
    if (!is_new) add_to_line(place, row->second.place);
  }
  Listing listing;
  if (const ElfFile* elf = files.binary(object).elf.get()) {
    listing.found_at = elf->path();
    if (elf->machine() == EM_X86_64 || elf->machine() == EM_386) {
      add_assembly_text(*elf, files.code_map(object), Disassembler(elf->address_size(), syntax),
                        rows);
    } else {
      listing.problems.emplace_back(
          "Only x86 code is disassembled. Look up the addresses in objdump.");
    }
  }
  choose_rows(rows, choice, false, listing);
  return listing;
}

}  // namespace callscope
