#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/byte_reader.h"

namespace callscope {

// What was wrong with an object's files, one sentence each. Reading goes on past a problem, so
// that the user gets whatever is still sound. Any thread may use it.
class Problems {
 public:
  // Keeps only the first few: one corrupt file can yield thousands.
  void add(std::string sentence);

  // Runs `read`, and notes it if that part of the file turns out to be malformed.
  template <typename Read>
  bool attempt(std::string_view path, std::string_view part, Read&& read) {
    try {
      read();
      return true;
    } catch (const MalformedData& error) {
      add(format_text("{}: corrupt {}: {}", path, part, error.what()));
      return false;
    }
  }

  // How often add() has been called.
  std::size_t count();

  // Those that no earlier call returned.
  std::vector<std::string> take_new();

 private:
  std::mutex mutex_;
  std::vector<std::string> sentences_;
  std::size_t taken_ = 0;
  std::size_t count_ = 0;
};

}  // namespace callscope
