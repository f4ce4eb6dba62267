// What the writer and the reader agree on. profile.proto gives the same in protobuf's words.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

#include "profile/profile.h"

namespace callscope::file_layout {

// The magic and the version make a skippable zstd frame, so `zstd -d` unpacks the whole file.
inline constexpr std::string_view kMagic{
    "\x5c\x2a\x4d\x18\x10\0\0\0"
    "callscope\r\n\0",
    20};
inline constexpr std::uint32_t kVersion = 1;
inline constexpr std::size_t kHeaderBytes = kMagic.size() + sizeof(kVersion);

enum FrameField : std::uint32_t {
  kFrameNumber = 1,
  kFrameCount = 2,
  kCommand = 3,
  kEvent = 4,
  kCaveat = 5,
  kString = 6,
  kObjects = 7,
  kFunctions = 8,
  kInlineFrames = 9,
  kLocations = 10,
  kProcesses = 11,
  kThreads = 12,
  kLocationCosts = 13,
  kContexts = 14,
  kCallEdges = 15,
  kJumpEdges = 16,
  kGuessedCallers = 17,
  kTimeline = 18,
  kRanks = 19,
  kSpreads = 20,
  kStartTime = 21,
  kDuration = 22,
};

enum EventField : std::uint32_t {
  kEventName = 1,
  kEventDescription = 2,
  kEventAccuracy = 3,
  kEventUnit = 4,
  kEventPeriod = 5,
};

// A chunk holds some rows of one table. Its columns are numbered in the order given below.
enum ChunkField : std::uint32_t {
  kRowCount = 1,
  kThread = 2,
  kCosts = 3,
  kFirstColumn = 4,
  kTableRowCount = 100,
};

// kDelta stores the zigzag-coded difference from the row before, wrapping at the column's width.
enum class Coding { kPlain, kDelta };

// The unsigned integer as wide as a column's values, which may be enumerators.
template <typename Value>
using Bits = std::make_unsigned_t<std::remove_cvref_t<Value>>;

template <typename Table, typename Wanted>
inline constexpr bool kIs = std::is_same_v<std::remove_const_t<Table>, Wanted>;

// Calls column(rows, projection, coding) for each column but the costs. Add new ones at the end.
template <typename Table, typename Column>
void for_each_column(Table& table, Column column) {
  using enum Coding;
  constexpr std::identity kWhole;
  if constexpr (kIs<Table, std::vector<Object>>) {
    column(table, &Object::path, kDelta);
    column(table, &Object::build_id, kDelta);
  } else if constexpr (kIs<Table, std::vector<Function>>) {
    column(table, &Function::name, kDelta);
    column(table, &Function::object, kDelta);
    column(table, &Function::address, kDelta);
    column(table, &Function::file, kDelta);
    column(table, &Function::line, kDelta);
    column(table, &Function::kind, kPlain);
  } else if constexpr (kIs<Table, std::vector<InlineFrame>>) {
    column(table, &InlineFrame::name, kDelta);
    column(table, &InlineFrame::call_file, kDelta);
    column(table, &InlineFrame::call_line, kDelta);
    column(table, &InlineFrame::outer, kDelta);
  } else if constexpr (kIs<Table, std::vector<Location>>) {
    column(table, &Location::address, kDelta);
    column(table, &Location::function, kDelta);
    column(table, &Location::file, kDelta);
    column(table, &Location::line, kDelta);
    column(table, &Location::inline_frame, kDelta);
  } else if constexpr (kIs<Table, std::vector<Process>>) {
    column(table, &Process::pid, kDelta);
    column(table, &Process::parent_pid, kDelta);
    column(table, &Process::command, kDelta);
  } else if constexpr (kIs<Table, std::vector<Thread>>) {
    column(table, &Thread::process, kDelta);
    column(table, &Thread::tid, kDelta);
    column(table, &Thread::name, kDelta);
  } else if constexpr (kIs<Table, std::vector<EventRank>>) {
    column(table, &EventRank::event, kPlain);
    column(table, &EventRank::number, kDelta);
  } else if constexpr (kIs<Table, std::vector<Spread>>) {
    column(table, &Spread::event, kPlain);
    column(table, &Spread::function, kDelta);
    column(table, &Spread::measure, kPlain);
    column(table, &Spread::sum, kPlain);
    column(table, &Spread::least, kPlain);
    column(table, &Spread::most, kPlain);
    column(table, &Spread::least_rank, kPlain);
    column(table, &Spread::most_rank, kPlain);
  } else if constexpr (kIs<Table, LocationCosts>) {
    column(table.location, kWhole, kDelta);
  } else if constexpr (kIs<Table, ContextTree>) {
    column(table.parent, kWhole, kDelta);
    column(table.function, kWhole, kPlain);
    column(table.calls, kWhole, kPlain);
  } else if constexpr (kIs<Table, CallEdges>) {
    column(table.site, kWhole, kDelta);
    column(table.callee, kWhole, kPlain);
    column(table.count, kWhole, kPlain);
  } else if constexpr (kIs<Table, GuessedCallers>) {
    column(table.context, kWhole, kDelta);
    column(table.method, kWhole, kPlain);
  } else if constexpr (kIs<Table, Timeline>) {
    column(table.time, kWhole, kDelta);
    column(table.context, kWhole, kDelta);
    column(table.samples, kWhole, kPlain);
  } else {
    static_assert(kIs<Table, JumpEdges>);
    column(table.source, kWhole, kDelta);
    column(table.target, kWhole, kDelta);
    column(table.taken, kWhole, kPlain);
    column(table.not_taken, kWhole, kPlain);
    column(table.conditional, kWhole, kPlain);
  }
}

template <typename Table>
concept HasCosts = requires(Table table) {
  table.costs;
};

// Neighbouring instructions mostly ran equally often.
template <typename Table>
inline constexpr Coding kCostCoding = kIs<Table, LocationCosts> ? Coding::kDelta : Coding::kPlain;

// Calls visit(field, table) for each table that all threads share.
template <typename AnyProfile, typename Visit>
void for_each_shared_table(AnyProfile& profile, Visit visit) {
  visit(kObjects, profile.objects);
  visit(kFunctions, profile.functions);
  visit(kInlineFrames, profile.inline_frames);
  visit(kLocations, profile.locations);
  visit(kProcesses, profile.processes);
  visit(kThreads, profile.threads);
  visit(kRanks, profile.ranks);
  visit(kSpreads, profile.spreads);
}

template <typename AnyThread, typename Visit>
void for_each_thread_table(AnyThread& thread, Visit visit) {
  visit(kLocationCosts, thread.self);
  visit(kContexts, thread.contexts);
  visit(kCallEdges, thread.calls);
  visit(kJumpEdges, thread.jumps);
  visit(kGuessedCallers, thread.guesses);
  visit(kTimeline, thread.timeline);
}

}  // namespace callscope::file_layout
