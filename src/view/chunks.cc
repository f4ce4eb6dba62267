#include "view/chunks.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <zstd.h>

#include "support/error.h"
#include "support/text.h"
#include "symbols/demangle.h"

namespace callscope {
namespace {

// Unpacking takes a page longer than all else that it does for its first screen. So those chunks
// stay as they are, up to this size.
constexpr std::size_t kMostPlainBytes = std::size_t{3} << 20U;

std::string packed_text(std::string_view text) {
  constexpr int kFastest = 1;
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), kFastest);
  if (ZSTD_isError(size) != 0) throw Error("cannot pack the page: {}.", ZSTD_getErrorName(size));
  packed.resize(size);
  return absl::Base64Escape(packed);
}

void write_names(const Profile& profile, JsonWriter& json) {
  const StringTable& strings = profile.strings;
  json.key("name").array(profile.functions,
                         [&](const Function& each) { json.text(printable(strings[each.name])); });
  json.key("label").array(profile.functions, [&](const Function& each) {
    json.text(printable(short_name(strings[each.name])));
  });
  std::vector<StringId> paths;
  std::vector<std::uint32_t> place_of(strings.size(), kNoId);
  const auto place_of_path = [&](StringId path) {
    if (place_of[path] == kNoId) {
      place_of[path] = static_cast<std::uint32_t>(paths.size());
      paths.push_back(path);
    }
    return place_of[path];
  };
  write_column(json, "file", profile.functions,
               [&](const Function& each) { return place_of_path(each.file); });
  write_column(json, "object", profile.functions, [&](const Function& each) {
    return place_of_path(profile.objects[each.object].path);
  });
  json.key("paths").array(paths, [&](StringId path) { json.text(printable(strings[path])); });
  write_column(json, "line", profile.functions, &Function::line);
  write_column(json, "kind", profile.functions,
               [](const Function& each) { return static_cast<unsigned>(each.kind); });
}

}  // namespace

void Chunks::add(const std::string& name, Needed needed,
                 const std::function<void(JsonWriter&)>& write_members) {
  JsonWriter json;
  json.object([&] { write_members(json); });
  std::string text = json.take_text();
  const bool is_packed = needed != Needed::kAtOnce || text.size() > kMostPlainBytes;
  text = is_packed ? packed_text(text) : absl::StrReplaceAll(text, {{"<", "\\u003c"}});
  const std::lock_guard lock(mutex_);
  chunks_[name] = {needed, is_packed, std::move(text)};
}

void add_function_names(const Profile& profile, const std::string& name, Needed needed,
                        Chunks& chunks) {
  chunks.add(name, needed, [&](JsonWriter& json) { write_names(profile, json); });
}

}  // namespace callscope
