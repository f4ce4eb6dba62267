// The one model that every recorder and importer fills, and every report reads.
// Rows refer to one another by index, because a compiler run has millions of them.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "profile/frame_method.h"
#include "profile/string_table.h"

namespace callscope {

using ObjectId = std::uint32_t;
using FunctionId = std::uint32_t;
using InlineFrameId = std::uint32_t;
using LocationId = std::uint32_t;
using ContextId = std::uint32_t;
using ProcessId = std::uint32_t;

inline constexpr std::uint32_t kNoId = std::numeric_limits<std::uint32_t>::max();

inline constexpr std::size_t kMostEvents = 256;

// Two ids as one key of a hash table.
constexpr std::uint64_t pair_key(std::uint32_t first, std::uint32_t second) {
  return std::uint64_t{first} << 32U | second;
}

// One column per event of the profile, each with one value per row of its table.
using CostColumns = std::vector<std::vector<std::uint64_t>>;

enum class Accuracy : std::uint8_t { kExact, kSimulated, kSampled };

constexpr std::string_view name_of(Accuracy accuracy) {
  if (accuracy == Accuracy::kExact) return "exact";
  return accuracy == Accuracy::kSimulated ? "simulated" : "sampled";
}

struct Event {
  std::string name;  // "Ir"
  std::string description;
  Accuracy accuracy = Accuracy::kExact;
  std::string unit = {};     // As pprof spells it, such as "nanoseconds". Empty for a count.
  std::uint64_t period = 0;  // If it is sampled: the mean cost of one sample, or 0 if unknown.
};

// An ELF file, or a bracketed stand-in such as "[vdso]" or "[generated code]".
struct Object {
  StringId path = 0;
  StringId build_id = 0;  // Lower-case hex.
};

enum class FunctionKind : std::uint8_t {
  kNamed,
  kNameless,   // Bounds known from unwind tables, named like "libz.so.1+0x4a10".
  kUnknown,    // All code of one object that nothing describes.
  kSynthetic,  // No code: a bracketed row that keeps totals whole, such as "[merged stacks]".
  kInlined,    // All inlined copies of one function, taken out of the functions that hold them.
};

struct Function {
  StringId name = 0;  // Demangled, in full.
  ObjectId object = 0;
  std::uint64_t address = 0;  // Of its entry, as it stands in the object's file.
  StringId file = 0;
  std::uint32_t line = 0;
  FunctionKind kind = FunctionKind::kNamed;
};

// One level of inlining: `name` was inlined at `call_file`:`call_line` of the frame outside it.
struct InlineFrame {
  StringId name = 0;
  StringId call_file = 0;
  std::uint32_t call_line = 0;
  InlineFrameId outer = kNoId;  // An earlier row, or none for the physical function.
};

// One instruction.
struct Location {
  std::uint64_t address = 0;  // As it stands in the object's file.
  FunctionId function = 0;    // The physical function.
  StringId file = 0;          // File and line of the innermost inlined code.
  std::uint32_t line = 0;
  InlineFrameId inline_frame = kNoId;

  bool operator==(const Location&) const = default;
};

// Self costs by instruction. A location has at most one row.
struct LocationCosts {
  std::vector<LocationId> location;
  CostColumns costs;
};

// The calling-context tree: one row per stack, parents before children, and no two children of
// one parent with the same function, unless GuessedCallers tells them apart. Recursion is folded,
// but never so that a function leaves a path while it is on the stack. A function may stand on a
// path more than once.
struct ContextTree {
  std::vector<ContextId> parent;  // kNoId for an outermost frame.
  std::vector<FunctionId> function;
  std::vector<std::uint64_t> calls;  // Times entered, folded recursive calls included.
  CostColumns costs;                 // Self costs, with the same total as LocationCosts.
};

// Calls by call site and callee, tail calls included. A pair has at most one row.
struct CallEdges {
  std::vector<LocationId> site;
  std::vector<FunctionId> callee;
  std::vector<std::uint64_t> count;
  // Inclusive costs of the calls that put the callee on the stack. A recursive call adds none,
  // since the outer call holds it already. So the edges into a function never pass 100%.
  CostColumns costs;
};

// Jumps within a function, by source and target. A pair has at most one row.
struct JumpEdges {
  std::vector<LocationId> source;
  std::vector<LocationId> target;
  std::vector<std::uint64_t> taken;
  std::vector<std::uint64_t> not_taken;
  std::vector<std::uint8_t> conditional;
};

// The contexts whose parent a sampler guessed. All frames further out are then no more certain.
// A context has at most one row, in rising order.
struct GuessedCallers {
  std::vector<ContextId> context;
  std::vector<FrameMethod> method;
};

// When samples were taken, in the order of time. A long recording keeps only some of them.
struct Timeline {
  std::vector<std::uint64_t> time;  // Microseconds since the recording started.
  std::vector<ContextId> context;
  std::vector<std::uint64_t> samples;  // How many the row stands for, up to its time.
};

// One program image: a process that calls exec has a row for each program that it ran.
struct Process {
  std::uint32_t pid = 0;
  std::uint32_t parent_pid = 0;
  StringId command = 0;
};

struct Thread {
  ProcessId process = 0;
  std::uint32_t tid = 0;
  StringId name = 0;
  LocationCosts self;
  ContextTree contexts;
  CallEdges calls;
  JumpEdges jumps;
  GuessedCallers guesses = {};
  Timeline timeline = {};
};

// The costs of `event` include those of the MPI rank `number`.
struct EventRank {
  std::uint32_t event = 0;
  std::uint32_t number = 0;
};

enum class Measure : std::uint8_t { kSelf, kInclusive, kCalls };

inline constexpr std::array kMeasures{Measure::kSelf, Measure::kInclusive, Measure::kCalls};

constexpr std::string_view name_of(Measure measure) {
  if (measure == Measure::kSelf) return "self";
  return measure == Measure::kInclusive ? "inclusive" : "calls";
}

// One figure of a function over the ranks of an event. It has no row if it is 0 in all of them.
struct Spread {
  std::uint32_t event = 0;
  FunctionId function = kNoId;  // None for the total.
  Measure measure = Measure::kSelf;
  std::uint64_t sum = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::uint32_t least_rank = 0;
  std::uint32_t most_rank = 0;
};

struct Profile {
  std::string command;
  // When it was sampled, in nanoseconds since 1970, and for how long. Both are 0 if unknown.
  std::uint64_t start_time = 0;
  std::uint64_t duration = 0;
  std::vector<Event> events;
  // Whatever was lost, merged or left out, one sentence each. Reports show them.
  std::vector<std::string> caveats;
  StringTable strings;
  std::vector<Object> objects;
  std::vector<Function> functions;
  std::vector<InlineFrame> inline_frames;
  std::vector<Location> locations;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<EventRank> ranks;
  std::vector<Spread> spreads;  // For the events that have several ranks.
};

}  // namespace callscope
