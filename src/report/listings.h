#pragma once

#include <vector>

#include "report/annotation.h"

namespace callscope {

// Which rows a listing has: those that matter, and their neighbours.
struct ListingChoice {
  EventId event = 0;
  std::uint64_t context = 0;
  std::uint64_t least_self = 0;
  std::uint64_t least_inclusive = 0;

  [[nodiscard]] bool matters(std::uint64_t self, std::uint64_t inclusive) const {
    return self >= least_self || inclusive >= least_inclusive;
  }
  [[nodiscard]] bool matters(const ListingRow& row) const;
};

// One listing for each file that the function's code came from: its own, and then by cost.
std::vector<Listing> list_sources(const Profile& profile, FunctionId function,
                                  const std::vector<CodePlace>& code, const ListingChoice& choice,
                                  RecordedFiles& files);

Listing list_instructions(ObjectId object, const std::vector<CodePlace>& code,
                          const ListingChoice& choice, Disassembler::Syntax syntax,
                          RecordedFiles& files);

}  // namespace callscope
