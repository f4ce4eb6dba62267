#include "symbols/profile_naming.h"

#include "support/error.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {

Function describe_function(const ObjectFile& file, std::uint32_t code_map_function, ObjectId object,
                           StringTable& strings) {
  const CodeFunction& code = file.code_map().functions[code_map_function];
  const bool is_named = code.kind == CodeKind::kNamed;
  const std::string name =
      is_named ? demangle(code.name) : format_text("{}+{:#x}", base_name(file.path()), code.entry);
  return {.name = strings.intern(name),
          .object = object,
          .address = code.entry,
          .kind = is_named ? FunctionKind::kNamed : FunctionKind::kNameless};
}

Function unknown_function(std::string_view object_path, ObjectId object, StringTable& strings) {
  return {.name = strings.intern(format_text("[unknown code in {}]", base_name(object_path))),
          .object = object,
          .kind = FunctionKind::kUnknown};
}

void add_source_positions(Profile& profile, std::span<ObjectFile* const> file_of_object) {
  for (ObjectFile* file : file_of_object) {
    if (file == nullptr) continue;
    for (std::string& problem : file->take_problems())
      profile.caveats.push_back(std::move(problem));
  }
}

}  // namespace callscope
