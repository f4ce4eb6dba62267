#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <memory>

#include "profile/file_layout.h"
#include "profile/frame_decoder.h"
#include "profile/profile_check.h"
#include "profile/profile_file.h"

namespace callscope {
namespace {

using file_layout::kHeaderBytes;
using file_layout::kMagic;
using file_layout::kVersion;

constexpr std::uint64_t kMebibyte = 1U << 20U;
constexpr std::uint64_t kMostFileBytes = 4096 * kMebibyte;
constexpr std::uint64_t kMostFrameBytes = 256 * kMebibyte;

// Real profiles grow some tens of times in memory, and a compression bomb by far more.
std::uint64_t memory_limit(std::uint64_t file_bytes) { return 256 * kMebibyte + 2000 * file_bytes; }

class CutShort : public std::exception {};

struct Frame {
  std::string_view packed;
  std::size_t unpacked_bytes;
};

Frame first_frame(std::string_view bytes) {
  constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
  constexpr unsigned kHasChecksum = 4;  // In the byte after the magic: RFC 8878, 3.1.1.1.1.
  if (!kZstdMagic.starts_with(bytes.substr(0, kZstdMagic.size()))) {
    throw Error("it has bytes that belong to no frame");
  }
  const std::size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_srcSize_wrong) throw CutShort();
  const std::uint64_t unpacked = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0 || unpacked >= ZSTD_CONTENTSIZE_ERROR ||
      (static_cast<unsigned char>(bytes[kZstdMagic.size()]) & kHasChecksum) == 0) {
    throw Error("a frame's header is damaged");
  }
  if (unpacked > kMostFrameBytes) throw PastLimit("a frame unpacks to more than 256 MiB");
  return {.packed = bytes.substr(0, size), .unpacked_bytes = unpacked};
}

// Looks only at headers, so that a cut file or a bomb is refused before any work is done.
std::vector<Frame> split_frames(std::string_view bytes) {
  const std::uint64_t limit = memory_limit(bytes.size());
  std::vector<Frame> frames;
  std::uint64_t unpacked = 0;
  while (!bytes.empty()) {
    const Frame& frame = frames.emplace_back(first_frame(bytes));
    bytes.remove_prefix(frame.packed.size());
    unpacked += frame.unpacked_bytes;
    if (unpacked > limit) throw PastLimit("it unpacks to far more than a profile of its size can");
  }
  return frames;
}

Profile decode_frames(std::string_view bytes) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor(ZSTD_createDCtx(),
                                                                          ZSTD_freeDCtx);
  if (!decompressor) throw std::bad_alloc();
  FrameDecoder decoder(memory_limit(bytes.size()));
  std::string message;
  for (const Frame& frame : split_frames(bytes)) {
    message.resize(frame.unpacked_bytes);
    const std::size_t size = ZSTD_decompressDCtx(decompressor.get(), message.data(), message.size(),
                                                 frame.packed.data(), frame.packed.size());
    if (size != message.size()) throw Error("its data do not match their checksum");
    decoder.decode(message);
  }
  if (!decoder.has_all_frames()) throw CutShort();
  return decoder.take_profile();
}

void check_header(std::string_view bytes, std::string_view name) {
  if (bytes.empty()) throw Error("{} is empty. Record a profile with 'callscope count'.", name);
  if (!looks_like_profile(bytes)) {
    throw Error("{} is not a callscope profile. Record one with 'callscope count'.", name);
  }
  if (bytes.size() < kHeaderBytes) return;
  std::uint32_t version = 0;
  for (std::size_t byte = kHeaderBytes; byte > kMagic.size(); --byte) {
    version = (version << 8U) | static_cast<unsigned char>(bytes[byte - 1]);
  }
  if (version != kVersion) {
    throw Error("{} has format version {}, and this callscope reads version {}. Use a newer one.",
                name, version, kVersion);
  }
}

}  // namespace

bool looks_like_profile(std::string_view first_bytes) {
  return !first_bytes.empty() && kMagic.starts_with(first_bytes.substr(0, kMagic.size()));
}

Profile read_profile(InputFile& input) {
  check_header(input.first_bytes(kHeaderBytes), input.name());  // Other input may be endless.
  return decode_profile(input.first_bytes(kMostFileBytes + 1), input.name());
}

Profile decode_profile(std::string_view bytes, std::string_view name) {
  check_header(bytes, name);
  try {
    if (bytes.size() > kMostFileBytes) throw PastLimit("it is larger than 4 GiB");
    Profile profile = decode_frames(bytes.substr(std::min(bytes.size(), kHeaderBytes)));
    check_profile(profile);
    return profile;
  } catch (const CutShort&) {
    throw Error("{} is cut short: it ends after {} bytes. Copy it again or record it anew.", name,
                bytes.size());
  } catch (const PastLimit& limit) {
    throw Error("{} is past the limits of a profile: {}. Copy it again or record a smaller one.",
                name, limit.what());
  } catch (const Error& defect) {
    throw Error("{} is corrupt: {}. Copy it again or record it anew.", name, defect.what());
  }
}

}  // namespace callscope
