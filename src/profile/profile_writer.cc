// The profile is cut into pieces, and the pieces are packed into frames that stay within a
// processor's cache. Frames do not depend on one another, so several threads make them.
#include <zstd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <thread>

#include "profile/file_layout.h"
#include "profile/profile_file.h"

namespace callscope {
namespace {

using namespace file_layout;  // NOLINT(google-build-using-namespace)
using protozero::pbf_writer;

constexpr std::size_t kChunkRows = 32768;
constexpr std::size_t kFrameWeight = 250'000;  // In numbers, or bytes of text.
constexpr int kCompressionLevel = 1;
constexpr std::size_t kMostWorkers = 4;

using Piece = std::function<void(pbf_writer& frame, std::string& scratch)>;

class FramePlan {
 public:
  void add(std::size_t weight, Piece piece) {
    if (frames_.empty() || weight_ + weight > kFrameWeight) {
      frames_.emplace_back();
      weight_ = 0;
    }
    frames_.back().push_back(std::move(piece));
    weight_ += weight;
  }
  [[nodiscard]] const std::vector<std::vector<Piece>>& frames() const { return frames_; }

 private:
  std::vector<std::vector<Piece>> frames_;
  std::size_t weight_ = 0;
};

struct RowRange {
  std::size_t begin;
  std::size_t end;
};

// Packs into `scratch`: protozero's own packed fields grow their string a byte at a time.
template <typename Rows, typename Projection>
protozero::data_view pack_column(const Rows& rows, RowRange range, Projection project,
                                 Coding coding, std::string& scratch) {
  using Value = Bits<decltype(std::invoke(project, rows.front()))>;
  const std::size_t most_bytes = (range.end - range.begin) * protozero::max_varint_length;
  if (scratch.size() < most_bytes) scratch.resize(most_bytes);
  char* const start = scratch.data();
  char* end = start;
  Value previous = 0;
  for (const auto& row : std::span(rows).subspan(range.begin, range.end - range.begin)) {
    const auto value = static_cast<Value>(std::invoke(project, row));
    const auto step = static_cast<std::make_signed_t<Value>>(value - previous);
    previous = value;
    end += protozero::add_varint_to_buffer(
        end, coding == Coding::kDelta ? protozero::encode_zigzag64(step) : value);
  }
  return {start, static_cast<std::size_t>(end - start)};
}

template <typename Table>
void write_chunk(const Table& table, RowRange range, pbf_writer& chunk, std::string& scratch) {
  chunk.add_uint64(kRowCount, range.end - range.begin);
  std::uint32_t field = kFirstColumn;
  for_each_column(table, [&](const auto& rows, auto project, Coding coding) {
    chunk.add_bytes(field++, pack_column(rows, range, project, coding, scratch));
  });
  if constexpr (HasCosts<Table>) {
    for (const auto& costs : table.costs) {
      chunk.add_bytes(kCosts,
                      pack_column(costs, range, std::identity(), kCostCoding<Table>, scratch));
    }
  }
}

// The length of each column of a table, costs included.
template <typename Table>
std::vector<std::size_t> column_lengths(const Table& table, std::size_t event_count) {
  std::vector<std::size_t> lengths;
  for_each_column(table, [&](const auto& rows, auto, Coding) { lengths.push_back(rows.size()); });
  if constexpr (HasCosts<Table>) {
    for (const auto& costs : table.costs) lengths.push_back(costs.size());
    if (table.costs.size() != event_count) lengths.push_back(0);
  }
  return lengths;
}

template <typename Table>
void plan_table(FrameField field, const Table& table, std::size_t thread, std::size_t event_count,
                FramePlan& plan) {
  const std::vector<std::size_t> lengths = column_lengths(table, event_count);
  const std::size_t row_count = lengths.front();
  if (std::ranges::any_of(lengths, [&](std::size_t length) { return length != row_count; })) {
    throw Error(
        "cannot write the profile: the columns of table {} differ in length. This is a bug.",
        static_cast<int>(field));
  }
  for (std::size_t begin = 0; begin < row_count; begin += kChunkRows) {
    const RowRange range{begin, std::min(begin + kChunkRows, row_count)};
    plan.add((range.end - begin) * lengths.size(),
             [=, &table](pbf_writer& frame, std::string& scratch) {
               pbf_writer chunk(frame, field);
               if (thread != 0) chunk.add_uint64(kThread, thread);
               if (begin == 0 && range.end < row_count) chunk.add_uint64(kTableRowCount, row_count);
               write_chunk(table, range, chunk, scratch);
             });
  }
}

void write_description(const Profile& profile, pbf_writer& frame) {
  frame.add_bytes(kCommand, profile.command);
  if (profile.start_time != 0) frame.add_uint64(kStartTime, profile.start_time);
  if (profile.duration != 0) frame.add_uint64(kDuration, profile.duration);
  for (const Event& event : profile.events) {
    pbf_writer message(frame, kEvent);
    message.add_bytes(kEventName, event.name);
    message.add_bytes(kEventDescription, event.description);
    message.add_enum(kEventAccuracy, static_cast<int>(event.accuracy));
    message.add_bytes(kEventUnit, event.unit);
    message.add_uint64(kEventPeriod, event.period);
  }
  for (const std::string& caveat : profile.caveats) frame.add_bytes(kCaveat, caveat);
}

void plan_strings(const StringTable& strings, FramePlan& plan) {
  for (StringId end = 1; end < strings.size();) {
    const StringId begin = end;
    std::size_t bytes = 0;
    while (end < strings.size() && bytes < kFrameWeight) bytes += strings[end++].size();
    plan.add(bytes, [=, &strings](pbf_writer& frame, std::string&) {
      for (StringId id = begin; id < end; ++id) {
        frame.add_bytes(kString, strings[id].data(), strings[id].size());
      }
    });
  }
}

FramePlan plan_frames(const Profile& profile) {
  FramePlan plan;
  plan.add(0, [&](pbf_writer& frame, std::string&) { write_description(profile, frame); });
  plan_strings(profile.strings, plan);
  std::size_t thread = 0;
  const auto add_table = [&](FrameField field, const auto& table) {
    plan_table(field, table, thread, profile.events.size(), plan);
  };
  for_each_shared_table(profile, add_table);
  for (; thread < profile.threads.size(); ++thread) {
    for_each_thread_table(profile.threads[thread], add_table);
  }
  return plan;
}

// Keeps one thread's buffers from frame to frame.
class FrameEncoder {
 public:
  FrameEncoder() {
    if (!compressor_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, kCompressionLevel);
    ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
  }

  std::string encode(const FramePlan& plan, std::size_t number) {
    message_.clear();
    pbf_writer frame(message_);
    frame.add_uint64(kFrameNumber, number);
    frame.add_uint64(kFrameCount, plan.frames().size());
    for (const Piece& piece : plan.frames()[number]) piece(frame, scratch_);
    scratch_.resize(std::max(scratch_.size(), ZSTD_compressBound(message_.size())));
    const std::size_t size = ZSTD_compress2(compressor_.get(), scratch_.data(), scratch_.size(),
                                            message_.data(), message_.size());
    if (ZSTD_isError(size) != 0) {
      throw Error("cannot compress the profile: {}.", ZSTD_getErrorName(size));
    }
    return scratch_.substr(0, size);
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
  std::string message_;
  std::string scratch_;
};

std::vector<std::string> encode_frames(const FramePlan& plan) {
  std::vector<std::string> frames(plan.frames().size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    FrameEncoder encoder;
    for (std::size_t number = next++; number < frames.size(); number = next++) {
      frames[number] = encoder.encode(plan, number);
    }
  };
  std::vector<std::future<void>> workers;
  const std::size_t wanted = std::min(frames.size() / 2, kMostWorkers);
  for (std::size_t count = 1; count < wanted && count < std::thread::hardware_concurrency();
       ++count) {
    workers.push_back(std::async(work));
  }
  work();
  for (std::future<void>& worker : workers) worker.get();
  return frames;
}

}  // namespace

void write_profile(const Profile& profile, OutputFile& output) {
  const std::vector<std::string> frames = encode_frames(plan_frames(profile));
  std::string header(kMagic);
  for (unsigned shift = 0; shift < 32; shift += 8) header += static_cast<char>(kVersion >> shift);
  output.write(header);
  for (const std::string& frame : frames) output.write(frame);
}

}  // namespace callscope
