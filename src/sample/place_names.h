#pragma once

#include <map>

#include "profile/assembler.h"
#include "sample/recording.h"

namespace callscope::sample {

// Turns the places of a recording into a profile's locations, functions and objects.
class PlaceNames {
 public:
  PlaceNames(const KernelCode& kernel, Profile& profile, ProfileAssembler& assembler)
      : kernel_(kernel), profile_(profile), assembler_(assembler) {}

  LocationId location_of(const Place& place);
  // For add_source_positions().
  std::vector<ObjectFile*> files_by_object();
  // Says which code has no names, and why.
  void add_caveats();

 private:
  Location in_object(CodeObject& object, std::uint64_t address);
  Location in_generated_code(const Place& place);
  Location in_kernel(std::uint64_t address);
  ObjectId object_named(std::string_view name, std::string_view build_id = {});
  FunctionId function_id(const Function& function);
  FunctionId stand_in(std::string_view name, FunctionKind kind);

  const KernelCode& kernel_;
  Profile& profile_;
  ProfileAssembler& assembler_;
  absl::flat_hash_map<CodeObject*, ObjectId> object_ids_;
  std::map<ObjectId, CodeObject*> objects_;
  absl::flat_hash_map<const CodeFunction*, FunctionId> described_;
  absl::flat_hash_map<std::tuple<ObjectId, StringId, std::uint64_t>, FunctionId> functions_;
  bool lacks_kernel_names_ = false;
};

}  // namespace callscope::sample
