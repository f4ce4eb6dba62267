#pragma once

#include <cstdint>
#include <string_view>

#include "profile/profile.h"
#include "support/error.h"
#include "support/prefault.h"

namespace callscope {

// The file asks for more than a reader allows. The text says what, as a clause.
class PastLimit : public Error {
 public:
  using Error::Error;
};

// Builds a profile from the unpacked frames of its file, in order. Throws PastLimit rather than
// take more than `memory_limit` bytes, and Error with a clause for a malformed frame.
class FrameDecoder {
 public:
  explicit FrameDecoder(std::uint64_t memory_limit) : memory_left_(memory_limit) {}

  void decode(std::string_view message);
  [[nodiscard]] bool has_all_frames() const { return frames_ > 0 && frames_ == frame_count_; }
  // Its columns are of equal length, but its ids are not checked.
  Profile take_profile() { return std::move(profile_); }

 private:
  void decode_field(std::uint32_t field, std::string_view bytes);
  void decode_event(std::string_view message);
  template <typename Table>
  void decode_chunk(std::string_view chunk, Table& table);
  void add_cost_columns(std::size_t first_thread);
  void spend(std::uint64_t bytes);

  Profile profile_;
  Prefaulter prefaulter_;
  std::uint64_t memory_left_;
  std::uint64_t frames_ = 0;
  std::uint64_t frame_count_ = 0;
};

}  // namespace callscope
