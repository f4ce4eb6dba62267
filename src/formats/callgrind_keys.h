// callgrind_annotate knows a function only as "file:name", and takes each file that was inlined
// into it for another function. The inclusive cost of a key is the sum of the calls into it or,
// if nothing calls it, its self cost plus the calls out of it. Either sum counts a cost twice when
// one key is on the stack twice, and may then pass 100%. This chooses keys that avoid it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/inclusive.h"
#include "analysis/summed_threads.h"

namespace callscope {

class CallgrindKeys {
 public:
  struct SourceLine {
    StringId file;
    std::uint32_t line;
  };

  CallgrindKeys(const Profile& profile, const SummedThreads& sums);

  // Functions that share a key and call one another, such as a class's two destructors, get
  // their object and address after the name.
  [[nodiscard]] std::string name_of(FunctionId function) const;
  // The reader strips its working directory from the files of functions, but not from those of
  // callees, and so misses calls between files. Where that matters, a path starts with "/./".
  [[nodiscard]] std::string path_of(StringId file) const;
  [[nodiscard]] SourceLine entry_of(FunctionId function) const;
  [[nodiscard]] SourceLine line_of(const Location& location) const;
  // Calls from inlined code in a recursive function may move to the line that inlined it.
  [[nodiscard]] SourceLine call_line_of(const Location& site) const;

 private:
  [[nodiscard]] SourceLine known_or_blank(StringId file, std::uint32_t line) const;
  void find_files_with_lines(const SummedThreads& sums);
  void find_nested_namesakes(const SummedThreads& sums);
  void find_overfull_inlined_files(const SummedThreads& sums, std::size_t event,
                                   std::optional<InclusiveCosts>& by_function);
  void find_overfull_own_files(const SummedThreads& sums, std::size_t event);

  const Profile& profile_;
  std::vector<bool> file_has_lines_;
  std::vector<bool> needs_whole_path_;
  std::vector<bool> needs_address_;
  std::vector<bool> calls_from_own_file_;
};

}  // namespace callscope
