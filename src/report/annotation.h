// What `callscope annotate` answers, apart from how it is printed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/function_code.h"
#include "analysis/loops.h"
#include "report/disassembler.h"
#include "report/recorded_files.h"

namespace callscope {

struct AnnotationRequest {
  std::string event;
  std::vector<std::string> extra_events;
  std::optional<std::string> function;  // If none, those with the most self cost.
  std::optional<Disassembler::Syntax> assembly;
  std::uint64_t most_functions = 1;
  std::uint64_t context = 3;  // Rows to show on each side of one that matters.
  double least_percent = 0;   // Of the function's cost, for a row or a loop to matter.
  std::vector<PathMove> moves;
  std::optional<std::int64_t> recorded_by;
};

// Code that was inlined at a line, with all that it calls.
struct InlinedCost {
  StringId name = 0;
  std::uint64_t cost = 0;
};

// A line of source or an instruction. Context has no costs.
struct ListingRow {
  CodePlace place;
  std::vector<InlinedCost> inlined = {};
  std::optional<std::string> text = {};  // Not yet printable.
  bool follows_gap = false;
};

// The rows of one source file, or the instructions of one function.
struct Listing {
  StringId file = 0;
  std::string found_at = {};
  std::vector<std::string> problems = {};  // Sentences.
  bool has_changed = false;
  std::uint64_t self = 0;
  std::vector<ListingRow> rows = {};
};

struct AnnotatedFunction {
  CostRow function;
  std::vector<std::string> problems = {};
  bool binary_has_changed = false;
  std::vector<Loop> loops = {};
  std::vector<Listing> listings = {};
};

struct Annotation {
  std::vector<EventId> events;  // The chosen one first.
  bool is_assembly = false;
  std::vector<AnnotatedFunction> functions;
  std::uint64_t functions_left_out = 0;
};

// For finding loops: at least 1.
std::uint64_t times_entered(const CostRow& function);

// In a recursive function, one call may run inside another, and their sum counts it twice.
void limit_to_function(AnnotatedFunction& function);

// Adds derived events to the profile. Throws Error if it lacks what is asked for.
Annotation annotate(Profile& profile, const AnnotationRequest& request);

}  // namespace callscope
