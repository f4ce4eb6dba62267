#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "profile/profile.h"

namespace callscope {

// Adds `amount` to `sum`. Throws Error if that does not fit in 64 bits.
[[noreturn]] void refuse_large_sum();
inline void add_checked(std::uint64_t& sum, std::uint64_t amount) {
  if (__builtin_add_overflow(sum, amount, &sum)) refuse_large_sum();
}

// Fills an empty profile from records that repeat and come in any order. Each lookup finds the one
// row for its key, or adds it with all figures 0.
class ProfileAssembler {
 public:
  explicit ProfileAssembler(Profile& profile) : profile_(profile) {}

  // The index of the event with that name. Throws Error past the limit of events.
  std::size_t event(const Event& event);
  ObjectId object(const Object& object);
  LocationId location(const Location& location);

  // Chooses the thread for the lookups below. Costs with and without stacks never share one.
  Thread& select_thread(const Process& process, std::uint32_t tid, StringId name, bool has_stacks);
  [[nodiscard]] Thread& thread() const { return profile_.threads[thread_]; }
  // Leaves the profile without threads and processes.
  std::vector<Thread> take_threads();
  std::uint32_t self_row(LocationId location);
  std::uint32_t call_row(LocationId site, FunctionId callee);
  std::uint32_t jump_row(LocationId source, LocationId target);
  // `method` found the parent.
  ContextId context(ContextId parent, FunctionId function,
                    FrameMethod method = FrameMethod::kTables);

  // Throws Error if the tables have grown far more than real input of that size makes them, as
  // when each of many short records has a row with hundreds of events.
  void require_proportion(std::uint64_t input_bytes) const {
    constexpr std::uint64_t kAlwaysAllowed = std::uint64_t{1} << 24U;
    if (rows_ * profile_.events.size() > kAlwaysAllowed + 16 * input_bytes) refuse_growth();
  }

 private:
  using RowOfPair = absl::flat_hash_map<std::uint64_t, std::uint32_t>;
  struct ThreadRows {
    RowOfPair self;
    RowOfPair calls;
    RowOfPair jumps;
    RowOfPair contexts;
    std::map<FrameMethod, RowOfPair> guessed_contexts;
  };

  // Hashes and compares a location or its id, so that a set needs to hold only ids.
  struct ByContent {
    using is_transparent = void;

    [[nodiscard]] const Location& of(LocationId id) const { return (*locations)[id]; }
    [[nodiscard]] static const Location& of(const Location& location) { return location; }
    std::size_t operator()(const auto& any) const {
      return absl::HashOf(of(any).address, pair_key(of(any).file, of(any).line));
    }
    bool operator()(const auto& left, const auto& right) const { return of(left) == of(right); }

    const std::vector<Location>* locations;
  };

  // The row, and whether it is new.
  using FoundRow = std::pair<std::uint32_t, bool>;
  FoundRow find_row(RowOfPair& rows, std::uint32_t first, std::uint32_t second,
                    std::size_t row_count, CostColumns& costs);
  FoundRow find_row_at(LocationId location, std::vector<std::uint32_t>& first_rows, RowOfPair& rows,
                       std::uint32_t second, const std::vector<std::uint32_t>& seconds,
                       CostColumns& costs);
  void add_row(CostColumns& costs);
  void add_cost_columns(Thread& thread) const;
  [[noreturn]] static void refuse_growth();

  Profile& profile_;
  absl::flat_hash_map<std::pair<StringId, StringId>, ObjectId> objects_;
  // By function. Records come function by function, and a small set stays in the cache.
  std::vector<absl::flat_hash_set<LocationId, ByContent, ByContent>> locations_;
  // By location, its first row in a table of the first thread. Most have no other.
  std::vector<std::uint32_t> first_self_rows_;
  std::vector<std::uint32_t> first_call_rows_;
  std::vector<std::uint32_t> first_jump_rows_;
  absl::flat_hash_map<std::pair<std::uint32_t, StringId>, ProcessId> processes_;
  absl::flat_hash_map<std::tuple<ProcessId, std::uint32_t, bool>, std::uint32_t> threads_;
  std::vector<ThreadRows> rows_of_thread_;
  std::uint32_t thread_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace callscope
