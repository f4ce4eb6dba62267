// The gzip format as a stream, in both directions.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "support/output_file.h"

struct z_stream_s;

namespace callscope {

inline constexpr std::string_view kGzipMagic = "\x1f\x8b";

// Unpacks any number of joined members.
class GzipReader {
 public:
  // Fills some of a buffer and returns how much, or 0 at the end.
  using Source = std::function<std::size_t(std::span<char>)>;

  // `first_bytes` were taken from `source` already. `name` is for messages.
  GzipReader(std::string first_bytes, Source source, std::string name);
  ~GzipReader();

  // As Source. Throws Error if the data are cut or damaged, or grow as only a bomb does.
  std::size_t read(std::span<char> buffer);

 private:
  bool refill();

  std::string packed_;
  Source source_;
  std::string name_;
  std::unique_ptr<z_stream_s> stream_;
  std::uint64_t packed_bytes_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
  bool is_between_members_ = false;
};

class GzipWriter {
 public:
  explicit GzipWriter(OutputFile& output);
  ~GzipWriter();

  void write(std::string_view bytes);
  // Call it once, after the last write.
  void finish();

 private:
  void compress(std::string_view bytes, int flush);

  OutputFile& output_;
  std::unique_ptr<z_stream_s> stream_;
  std::string packed_;
};

}  // namespace callscope
