#include "sample/place_names.h"

#include "sample/kernel_symbols.h"
#include "support/text.h"
#include "symbols/demangle.h"
#include "symbols/profile_naming.h"

namespace callscope::sample {

ObjectId PlaceNames::object_named(std::string_view name, std::string_view build_id) {
  return assembler_.object({profile_.strings.intern(name), profile_.strings.intern(build_id)});
}

FunctionId PlaceNames::function_id(const Function& function) {
  const auto [entry, is_new] = functions_.try_emplace(
      std::tuple(function.object, function.name, function.address), profile_.functions.size());
  if (is_new) profile_.functions.push_back(function);
  return entry->second;
}

FunctionId PlaceNames::stand_in(std::string_view name, FunctionKind kind) {
  return function_id(
      {.name = profile_.strings.intern(name), .object = object_named(name), .kind = kind});
}

Location PlaceNames::in_object(CodeObject& object, std::uint64_t address) {
  const auto [entry, is_new_object] = object_ids_.try_emplace(&object);
  if (is_new_object) {
    entry->second = object_named(object.path(), object.build_id());
    if (CodeObject*& chosen = objects_[entry->second];
        chosen == nullptr || chosen->file() == nullptr)
      chosen = &object;
  }
  const ObjectId id = entry->second;
  const ObjectFile* file = object.file();
  const CodeRange* range = file == nullptr ? nullptr : file->code_map().find(address);
  if (range == nullptr)
    return {address, function_id(unknown_function(object.path(), id, profile_.strings))};
  const auto [known, is_new] = described_.try_emplace(&file->code_map().functions[range->function]);
  if (is_new)
    known->second = function_id(describe_function(*file, range->function, id, profile_.strings));
  return {address, known->second};
}

Location PlaceNames::in_generated_code(const Place& place) {
  constexpr std::string_view kGenerated = "[generated code]";
  const JitNames::Symbol* symbol = place.jit->find(place.address, place.first_seen);
  if (symbol == nullptr) return {place.address, stand_in(kGenerated, FunctionKind::kUnknown)};
  // Code that is compiled again stays one function.
  return {place.address, function_id({.name = profile_.strings.intern(symbol->name),
                                      .object = object_named(kGenerated)})};
}

Location PlaceNames::in_kernel(std::uint64_t address) {
  constexpr std::string_view kKernel = "[kernel]";
  const std::optional<KernelSymbols::Symbol> symbol =
      kernel_.is_running_here ? RunningKernel::get().find(address + kernel_.shift) : std::nullopt;
  if (symbol && (symbol->module.empty() || kernel_.shift == 0)) {
    return {address + kernel_.shift - symbol->base,
            function_id({.name = profile_.strings.intern(demangle(symbol->name)),
                         .object = object_named(symbol->module.empty() ? kKernel : symbol->module),
                         .address = symbol->start - symbol->base})};
  }
  lacks_kernel_names_ |= !kernel_.is_running_here || !RunningKernel::get().shows_addresses();
  std::string_view object = kKernel;
  for (const KernelCode::Module& module : kernel_.modules) {
    if (address >= module.start && address < module.end) object = module.name;
  }
  return {0, function_id(unknown_function(object, object_named(object), profile_.strings))};
}

LocationId PlaceNames::location_of(const Place& place) {
  constexpr std::array<std::string_view, 5> kMarkers{kIncompleteStack, "[merged stacks]",
                                                     "[waiting for a CPU]", "[unseen wait]",
                                                     "[missing frames]"};
  switch (place.kind) {
    case Place::Kind::kObject:
      return assembler_.location(in_object(*place.object, place.address));
    case Place::Kind::kGenerated:
      return assembler_.location(in_generated_code(place));
    case Place::Kind::kKernel:
      return assembler_.location(in_kernel(place.address));
    case Place::Kind::kMarker:
      return assembler_.location({0, stand_in(kMarkers[place.address], FunctionKind::kSynthetic)});
    case Place::Kind::kUnknown:
      break;
  }
  return assembler_.location({0, stand_in("[unknown code]", FunctionKind::kUnknown)});
}

std::vector<ObjectFile*> PlaceNames::files_by_object() {
  std::vector<ObjectFile*> files(profile_.objects.size());
  for (const auto& [id, object] : objects_) files[id] = object->file();
  return files;
}

void PlaceNames::add_caveats() {
  constexpr std::size_t kMostNamed = 3;
  std::size_t missing = 0;
  for (const auto& [id, object] : objects_) {
    if (object->file() == nullptr && ++missing <= kMostNamed) {
      profile_.caveats.push_back(format_text("{}, so its code has no names.", object->problem()));
    }
  }
  if (missing > kMostNamed) {
    profile_.caveats.push_back(format_text(
        "The same goes for {}.", counted(missing - kMostNamed, "more binary", "more binaries")));
  }
  if (!lacks_kernel_names_) return;
  profile_.caveats.emplace_back(
      kernel_.is_running_here
          ? "Kernel code has no names, because kernel.kptr_restrict hides them from this user."
          : "Kernel code has no names, because that kernel is not known to be the one running "
            "here.");
}

}  // namespace callscope::sample
