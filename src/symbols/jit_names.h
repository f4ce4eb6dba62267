// Names for generated code, from the two kinds of file that JITs write for perf.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace callscope {

// Empty if it is missing, or was left by an earlier process with the same id. `process_start` is
// CLOCK_MONOTONIC in nanoseconds, or zero if unknown.
std::string read_jit_file(const std::string& path, std::uint64_t process_start);

// A JIT announces its jitdump by mapping it as code.
bool is_jitdump(std::string_view path);

class JitNames {
 public:
  struct Symbol {
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t loaded_at;  // CLOCK_MONOTONIC in nanoseconds, or zero if unknown.
    std::string name;
  };

  // Both keep what they can read, since a process may die in the middle of a record.
  void add_perf_map(std::string_view text);
  void add_jitdump(std::string_view bytes);

  // What stood at `address` at `time`. Without times, the last one added. Null for none.
  [[nodiscard]] const Symbol* find(std::uint64_t address, std::uint64_t time) const;

 private:
  void index();

  std::vector<Symbol> symbols_;  // In the order added.
  struct Entry {
    std::uint64_t start;
    std::uint64_t furthest_end;  // Of this and all earlier entries.
    std::size_t symbol;
  };
  std::vector<Entry> by_start_;
};

}  // namespace callscope
