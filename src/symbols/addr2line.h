#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "symbols/object_file.h"

namespace callscope {

// GNU addr2line's flags.
struct Addr2lineOptions {
  bool addresses = false;
  bool functions = false;
  bool inlines = false;
  bool demangle = false;
  bool pretty = false;
  bool base_names = false;
  std::uint64_t section_address = 0;  // Added to each number that is asked for.
};

// Answers in the layout of GNU addr2line.
class Addr2line {
 public:
  Addr2line(ObjectFile& file, const Addr2lineOptions& options) : file_(file), options_(options) {}

  // `request` is a hexadecimal address, "symbol" or "symbol+offset". Anything else is answered as
  // an unknown address, which callers such as perf rely on to find the end of an answer.
  void answer(std::string_view request, std::string& output);

 private:
  [[nodiscard]] std::optional<std::uint64_t> parse(std::string_view request) const;
  void find_frames(std::uint64_t address);
  void append_frame(const SourceFrame& frame, std::string& output);
  std::string_view shown_name(std::string_view symbol);

  ObjectFile& file_;
  Addr2lineOptions options_;
  std::vector<SourceFrame> frames_;
  std::string made_up_name_;
  absl::flat_hash_map<const char*, std::string> demangled_;  // By where the symbol lies.
};

}  // namespace callscope
