// Gives the engine's blocks their functions and locations in the profile.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "count/object_registry.h"
#include "count/shared_file.h"
#include "profile/profile.h"
#include "symbols/jit_names.h"

namespace callscope::count {

// Shared by all processes, so that a library's function is one function.
class CodeNames {
 public:
  CodeNames(Profile& profile, const ObjectRegistry& registry)
      : profile_(profile), registry_(registry) {}

  FunctionId function_in_object(std::uint32_t object, std::uint32_t index);
  FunctionId generated_function(const JitNames::Symbol* symbol);
  FunctionId merged_stacks();
  FunctionId with_suffix(FunctionId function, const std::string& suffix);
  [[nodiscard]] std::string_view name_of(FunctionId function) const {
    return profile_.strings[profile_.functions[function].name];
  }
  void expect_locations(std::size_t count);
  LocationId location(FunctionId function, std::uint64_t address);

  [[nodiscard]] bool is_generated(FunctionId function) const {
    return profile_.functions[function].object == generated_object_;
  }
  // Whether `address`, in the object of `block`, is in the same function.
  bool is_in_function(const shared::Block& block, std::uint64_t address);
  // For each object of the profile.
  [[nodiscard]] const std::vector<ObjectFile*>& files() const { return files_; }

 private:
  struct KnownObject {
    ObjectId id = kNoId;
    ObjectFile* file = nullptr;
    std::vector<FunctionId> functions;  // The last is for the holes.
  };
  // Instructions come in runs and jump a short way, so one hashed page serves many of them.
  static constexpr std::uint64_t kLineBytes = 16;
  static constexpr std::uint64_t kPageBytes = 512;
  using Line = std::array<LocationId, kLineBytes>;
  using Page = std::array<std::uint32_t, kPageBytes / kLineBytes>;  // One past each line's index.
  using PageKey = std::pair<FunctionId, std::uint64_t>;

  KnownObject& known_object(std::uint32_t object);
  ObjectId add_object(std::string_view path, ObjectFile* file);
  FunctionId add_function(const Function& function);

  Profile& profile_;
  const ObjectRegistry& registry_;
  std::vector<KnownObject> objects_;
  std::vector<ObjectFile*> files_;
  ObjectId generated_object_ = kNoId;
  FunctionId merged_stacks_ = kNoId;
  absl::flat_hash_map<StringId, FunctionId> generated_functions_;
  absl::flat_hash_map<std::pair<FunctionId, std::string>, FunctionId> suffixed_functions_;
  absl::flat_hash_map<PageKey, Page*> page_at_;
  std::deque<Page> pages_;
  std::vector<Line> lines_;
  PageKey last_key_{kNoId, 0};
  Page* last_page_ = nullptr;
  CodeRange last_range_{};  // That is_in_function() found, in the object below.
  std::uint32_t last_object_ = shared::kNone;
};

// The names of one address space.
class LogNames {
 public:
  LogNames(CodeNames& names_in, const LogView& log_in, JitNames jit_names)
      : names(names_in), log(log_in), jit_names_(std::move(jit_names)) {}

  // A stub's copy belongs to its owner.
  FunctionId function_of(shared::BlockId id);
  FunctionId callee_of(shared::NodeId node);
  // An index past the end means the last instruction. All of a stub is at its owner's last.
  LocationId location_of(shared::BlockId id, std::size_t index);

  static constexpr std::size_t kLast = SIZE_MAX;

  CodeNames& names;
  const LogView& log;

 private:
  FunctionId plain_function_of(const shared::Block& block);

  JitNames jit_names_;
  absl::flat_hash_map<std::pair<FunctionId, shared::EdgeId>, FunctionId> suffixed_;
  std::vector<FunctionId> callee_of_edge_;
};

}  // namespace callscope::count
