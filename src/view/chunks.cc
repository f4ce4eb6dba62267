#include "view/chunks.h"

#include <absl/strings/escaping.h>
#include <zstd.h>

#include "support/error.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {

void Chunks::add(const std::string& name, const std::function<void(JsonWriter&)>& write_members) {
  constexpr int kFastest = 1;
  JsonWriter json;
  json.object([&] { write_members(json); });
  const std::string text = json.take_text();
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), kFastest);
  if (ZSTD_isError(size) != 0) throw Error("cannot pack the page: {}.", ZSTD_getErrorName(size));
  packed.resize(size);
  packed = absl::Base64Escape(packed);
  const std::lock_guard lock(mutex_);
  packed_[name] = std::move(packed);
}

void add_function_names(const Profile& profile, const std::string& name, Chunks& chunks) {
  chunks.add(name, [&](JsonWriter& json) {
    const auto write_texts = [&](std::string_view key, auto text_of) {
      json.key(key).array(profile.functions,
                          [&](const Function& each) { json.text(printable(text_of(each))); });
    };
    const StringTable& strings = profile.strings;
    write_texts("name", [&](const Function& each) { return strings[each.name]; });
    write_texts("label", [&](const Function& each) { return short_name(strings[each.name]); });
    write_texts("file", [&](const Function& each) { return strings[each.file]; });
    write_texts("object",
                [&](const Function& each) { return strings[profile.objects[each.object].path]; });
    write_column(json, "line", profile.functions, &Function::line);
    write_column(json, "kind", profile.functions,
                 [](const Function& each) { return static_cast<unsigned>(each.kind); });
  });
}

}  // namespace callscope
