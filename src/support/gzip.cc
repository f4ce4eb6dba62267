#include "support/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace callscope {
namespace {

constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr std::size_t kGzipBlockBytes = std::size_t{128} << 10U;

// Deep folded stacks shrink about a hundred times, and a bomb about a thousand times.
constexpr std::uint64_t kMostGzipGrowth = 300;
constexpr std::uint64_t kAlwaysAllowedBytes = std::uint64_t{64} << 20U;

}  // namespace

GzipReader::GzipReader(std::string first_bytes, Source source, std::string name)
    : packed_(std::move(first_bytes)),
      source_(std::move(source)),
      name_(std::move(name)),
      stream_(std::make_unique<z_stream>()) {
  if (inflateInit2(stream_.get(), kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  stream_->next_in = reinterpret_cast<const Bytef*>(packed_.data());
  stream_->avail_in = static_cast<uInt>(packed_.size());
}

GzipReader::~GzipReader() { inflateEnd(stream_.get()); }

bool GzipReader::refill() {
  packed_.resize(kGzipBlockBytes);
  stream_->next_in = reinterpret_cast<const Bytef*>(packed_.data());
  stream_->avail_in = static_cast<uInt>(source_(packed_));
  return stream_->avail_in != 0;
}

std::size_t GzipReader::read(std::span<char> buffer) {
  const auto room = static_cast<uInt>(std::min(buffer.size(), kAlwaysAllowedBytes));
  stream_->next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream_->avail_out = room;
  while (stream_->avail_out == room) {
    const bool has_input = stream_->avail_in != 0 || refill();
    if (is_between_members_ && !has_input) return 0;
    if (is_between_members_) inflateReset(stream_.get());
    const uInt offered = stream_->avail_in;
    const int status = inflate(stream_.get(), Z_NO_FLUSH);
    packed_bytes_ += offered - stream_->avail_in;
    is_between_members_ = status == Z_STREAM_END;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_BUF_ERROR) {
      throw Error("{} is cut short: its gzip data end after {} bytes. Copy it again.", name_,
                  packed_bytes_);
    }
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error("{} is corrupt: its gzip data are damaged. Copy it again.", name_);
    }
  }
  unpacked_bytes_ += room - stream_->avail_out;
  if (unpacked_bytes_ > kAlwaysAllowedBytes + kMostGzipGrowth * packed_bytes_) {
    throw Error("{} unpacks to more than {} times its size. If you trust it, use gunzip first.",
                name_, kMostGzipGrowth);
  }
  return room - stream_->avail_out;
}

GzipWriter::GzipWriter(OutputFile& output)
    : output_(output), stream_(std::make_unique<z_stream>()), packed_(kGzipBlockBytes, '\0') {
  constexpr int kDefaultMemoryLevel = 8;
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kDefaultMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

GzipWriter::~GzipWriter() { deflateEnd(stream_.get()); }

void GzipWriter::write(std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += kGzipBlockBytes) {
    compress(bytes.substr(done, kGzipBlockBytes), Z_NO_FLUSH);
  }
}

void GzipWriter::finish() { compress("", Z_FINISH); }

void GzipWriter::compress(std::string_view bytes, int flush) {
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(packed_.data());
    stream_->avail_out = static_cast<uInt>(packed_.size());
    deflate(stream_.get(), flush);
    output_.write({packed_.data(), packed_.size() - stream_->avail_out});
  } while (stream_->avail_out == 0);
}

}  // namespace callscope
