#include "symbols/profile_naming.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "support/error.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

// Turns source frames into rows of a profile, keeping each string and inline frame once.
class PositionWriter {
 public:
  explicit PositionWriter(Profile& profile) : profile_(profile) {
    for (InlineFrameId id = 0; id < profile.inline_frames.size(); ++id) {
      inline_frames_.try_emplace(key_of(profile.inline_frames[id]), id);
    }
  }

  void place(Location& location, ObjectFile& file) {
    // Neighbouring instructions mostly share their line.
    if (&file != last_file_ || location.address < last_.address || location.address >= last_end_) {
      last_file_ = &file;
      last_end_ = file.find_source(location.address, frames_);
      last_ = {.address = location.address};
      if (!frames_.empty()) {
        last_.file = file_id(frames_.front().file);
        last_.line = frames_.front().line;
        last_.inline_frame = intern_inline_chain();
      }
    }
    // What an earlier naming found stays, unless this one knows as much.
    if (last_.file == 0 || (last_.inline_frame == kNoId && location.inline_frame != kNoId)) return;
    location.file = last_.file;
    location.line = last_.line;
    location.inline_frame = last_.inline_frame;
  }

  void place(Function& function, ObjectFile& file) {
    file.find_source(function.address, frames_);
    if (frames_.empty()) return;
    const SourceFrame& physical = frames_.back();
    if (!physical.file.empty()) {
      function.file = file_id(physical.file);
      function.line = physical.line;
    }
    if (function.kind == FunctionKind::kNameless && !physical.function.empty()) {
      function.name = name_id(physical.function);
      function.kind = FunctionKind::kNamed;
    }
  }

 private:
  using InlineKey = std::tuple<StringId, StringId, std::uint32_t, InlineFrameId>;
  // By where the text lies, which is quicker to hash than the text.
  using IdsByPlace = absl::flat_hash_map<const char*, StringId>;

  static InlineKey key_of(const InlineFrame& frame) {
    return {frame.name, frame.call_file, frame.call_line, frame.outer};
  }

  StringId file_id(std::string_view path) {
    const auto [place, is_new] = files_.try_emplace(path.data());
    if (is_new) place->second = profile_.strings.intern(path);
    return place->second;
  }

  StringId name_id(std::string_view symbol) {
    const auto [place, is_new] = names_.try_emplace(symbol.data());
    if (is_new) place->second = profile_.strings.intern(demangle(symbol));
    return place->second;
  }

  InlineFrameId intern_inline_chain() {
    InlineFrameId outer = kNoId;
    for (std::size_t caller = frames_.size() - 1; caller > 0; --caller) {
      const InlineFrame frame{name_id(frames_[caller - 1].function), file_id(frames_[caller].file),
                              frames_[caller].line, outer};
      const auto [place, is_new] =
          inline_frames_.try_emplace(key_of(frame), profile_.inline_frames.size());
      if (is_new) profile_.inline_frames.push_back(frame);
      outer = place->second;
    }
    return outer;
  }

  Profile& profile_;
  std::vector<SourceFrame> frames_;
  IdsByPlace files_;
  IdsByPlace names_;
  absl::flat_hash_map<InlineKey, InlineFrameId> inline_frames_;
  const ObjectFile* last_file_ = nullptr;
  Location last_;
  std::uint64_t last_end_ = 0;
};

}  // namespace

std::string function_name(const ObjectFile& file, const CodeFunction& function) {
  if (function.kind == CodeKind::kNamed) return demangle(function.name);
  const std::string_view object = base_name(file.path());
  return function.kind == CodeKind::kStub ? format_text("[{} of {}]", function.name, object)
                                          : format_text("{}+{:#x}", object, function.entry);
}

Function describe_function(const ObjectFile& file, std::uint32_t code_map_function, ObjectId object,
                           StringTable& strings) {
  const CodeFunction& code = file.code_map().functions[code_map_function];
  return {
      .name = strings.intern(function_name(file, code)),
      .object = object,
      .address = code.entry,
      .kind = code.kind == CodeKind::kNameless ? FunctionKind::kNameless : FunctionKind::kNamed};
}

Function unknown_function(std::string_view object_path, ObjectId object, StringTable& strings) {
  return {.name = strings.intern(format_text("[unknown code in {}]", base_name(object_path))),
          .object = object,
          .kind = FunctionKind::kUnknown};
}

void add_source_positions(Profile& profile, std::span<ObjectFile* const> file_of_object) {
  for (ObjectFile* file : file_of_object) {
    if (file != nullptr) file->prepare_source_positions();
  }
  const auto file_of = [&](const Function& function) {
    const bool has_code =
        function.kind != FunctionKind::kSynthetic && function.object < file_of_object.size();
    return has_code ? file_of_object[function.object] : nullptr;
  };
  PositionWriter writer(profile);
  for (Location& location : profile.locations) {
    if (ObjectFile* file = file_of(profile.functions[location.function]))
      writer.place(location, *file);
  }
  for (Function& function : profile.functions) {
    ObjectFile* file = file_of(function);
    if (file != nullptr && function.kind != FunctionKind::kUnknown) writer.place(function, *file);
  }
  for (ObjectFile* file : file_of_object) {
    if (file == nullptr) continue;
    for (const std::string& problem : file->take_problems()) {
      profile.caveats.push_back(format_text("{}{}.", kSymbolCaveatPrefix, problem));
    }
  }
}

}  // namespace callscope
