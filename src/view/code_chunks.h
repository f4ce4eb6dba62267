// The source, instructions and control flow of a slice's functions.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "report/listings.h"
#include "view/chunks.h"
#include "view/disclosure.h"
#include "view/slice.h"

namespace callscope {

struct CodeRequest {
  bool has_text = true;
  std::uint64_t most_places = 100'000;  // Instructions or lines that ran.
  std::uint64_t context = 3;
  Disassembler::Syntax syntax = Disassembler::Syntax::kAtt;
  std::vector<PathMove> moves;
  std::optional<std::int64_t> recorded_by;
};

// What the page took from this machine.
struct EmbeddedFiles {
  std::set<std::string> sources;
  std::set<std::string> binaries;
  std::set<std::string> withheld;  // Sources that were found and not allowed.
};

class CodePacker {
 public:
  // Both must outlive it.
  CodePacker(const Profile& profile, const CodeRequest& request);

  // Takes the costliest of `functions` that there is room for.
  void add(const Slice& slice, const std::vector<CostRow>& functions, Chunks& chunks);

  [[nodiscard]] const EmbeddedFiles& embedded() const { return embedded_; }

 private:
  [[nodiscard]] std::vector<CostRow> choose(const Slice& slice,
                                            const std::vector<CostRow>& functions) const;
  std::vector<Listing> sources_of(FunctionId function, const std::vector<CodePlace>& code,
                                  const ListingChoice& choice);
  Listing instructions_of(const CostRow& function, const std::vector<CodePlace>& code,
                          const ListingChoice& choice);
  void write_function(EventId event, const CostRow& row, const std::vector<CodePlace>& code,
                      JsonWriter& json);

  const Profile& profile_;
  const CodeRequest& request_;
  bool has_addresses_;
  RecordedFiles files_;
  Disclosure disclosure_;
  EmbeddedFiles embedded_;
};

}  // namespace callscope
