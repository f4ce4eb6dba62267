// A page's data, as named JSON documents that it unpacks when it first needs them.
// viewer/src/data/chunks.ts describes each.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "profile/profile.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace callscope {

// A page draws its first screen before the browser has read the chunks that are needed later.
enum class Needed { kAtOnce, kPerhapsAtOnce, kLater };

class Chunks {
 public:
  struct Chunk {
    Needed needed;
    bool is_packed;  // With zstd, in Base64. Otherwise it is JSON without any '<'.
    std::string text;
  };

  // Several threads may call it at once.
  void add(const std::string& name, Needed needed,
           const std::function<void(JsonWriter&)>& write_members);

  [[nodiscard]] const std::map<std::string, Chunk>& by_name() const { return chunks_; }

 private:
  std::mutex mutex_;
  std::map<std::string, Chunk> chunks_;
};

// Tables go in column by column, which compresses and parses better than rows do. kNoId becomes -1.
template <typename Rows, typename NumberOf>
void write_column(JsonWriter& json, std::string_view key, const Rows& rows, NumberOf number_of) {
  std::string text = "[";
  for (const auto& row : rows) {
    const auto number = std::invoke(number_of, row);
    if (text.size() > 1) text += ',';
    if (sizeof(number) == sizeof(kNoId) && std::uint64_t{number} == kNoId) {
      text += "-1";
    } else {
      append_number(text, number);
    }
  }
  json.key(key).literal(text += ']');
}

template <typename Numbers>
void write_column(JsonWriter& json, std::string_view key, const Numbers& numbers) {
  write_column(json, key, numbers, std::identity());
}

// The chunk with the names, objects and files of all functions.
void add_function_names(const Profile& profile, const std::string& name, Needed needed,
                        Chunks& chunks);

}  // namespace callscope
