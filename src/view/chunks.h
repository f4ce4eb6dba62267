// A page's data, as named JSON documents that it unpacks when it first needs them.
// viewer/src/data/chunks.ts describes each.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "profile/profile.h"
#include "support/json_writer.h"

namespace callscope {

class Chunks {
 public:
  // Several threads may call it at once.
  void add(const std::string& name, const std::function<void(JsonWriter&)>& write_members);

  // Compressed with zstd, in Base64.
  [[nodiscard]] const std::map<std::string, std::string>& by_name() const { return packed_; }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> packed_;
};

// Tables go in column by column, which compresses and parses better than rows do.
template <typename Rows, typename NumberOf>
void write_column(JsonWriter& json, std::string_view key, const Rows& rows, NumberOf number_of) {
  json.key(key).array(rows, [&](const auto& row) { json.number(std::invoke(number_of, row)); });
}

template <typename Numbers>
void write_column(JsonWriter& json, std::string_view key, const Numbers& numbers) {
  write_column(json, key, numbers, std::identity());
}

// The chunk with the names, objects and files of all functions.
void add_function_names(const Profile& profile, const std::string& name, Chunks& chunks);

}  // namespace callscope
