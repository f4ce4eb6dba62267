#include "sample/perf_data.h"

#include <zstd.h>

#include "sample/event_names.h"
#include "sample/kernel_symbols.h"
#include "sample/record_player.h"
#include "sample/record_queue.h"
#include "sample/recorded_objects.h"
#include "sample/sampled_profile.h"

namespace callscope::sample {
namespace {

constexpr std::string_view kPerfMagic = "PERFILE2";
constexpr std::string_view kBigEndianPerfMagic = "2ELIFREP";
constexpr std::size_t kPipeHeaderBytes = 16;
constexpr std::size_t kPerfPieceBytes = 256U << 10U;

bool is_pipe_layout(Bytes start) {
  if (code_starts_with(start, kBigEndianPerfMagic)) {
    throw Error("it is from a big-endian machine, which callscope does not read.");
  }
  return ByteReader(start).at(kPerfMagic.size()).u64() == kPipeHeaderBytes;
}

class PerfDataReader {
 public:
  explicit PerfDataReader(const DebugSearch& search)
      : objects_(header_, search),
        recording_(nullptr, {}),
        player_(recording_,
                [this](pid_t, const MemoryMapping& mapping, const std::string& build_id) {
                  return objects_.describe(mapping, build_id);
                }),
        queue_([this](const PerfRecord& record) { play(record); }),
        stored_([this](const PerfRecord& record, const RecordOwner& owner) {
          return take_stored(record, owner);
        }),
        unpacked_([this](const PerfRecord& record, const RecordOwner& owner) {
          return take(record, owner);
        }) {}

  Profile read_whole(Bytes file) {
    stored_.add_whole(is_pipe_layout(file) ? file.subspan(kPipeHeaderBytes)
                                           : header_.read_file(file));
    return finish();
  }

  Profile read_stream(InputFile& input) {
    std::string piece(kPerfPieceBytes, '\0');
    std::size_t header_left = kPipeHeaderBytes;
    while (const std::size_t size = input.read(piece)) {
      const std::size_t skipped = std::min(size, header_left);
      header_left -= skipped;
      stored_.add(std::string_view(piece).substr(skipped, size - skipped));
    }
    return finish();
  }

 private:
  void play(const PerfRecord& record) {
    constexpr std::uint64_t kRecordsBetweenRetries = 4;
    player_.play(record);
    if (++played_ % kRecordsBetweenRetries == 0) player_.play_waiting(false);
  }

  std::uint64_t take_stored(const PerfRecord& record, const RecordOwner& owner) {
    constexpr std::uint32_t kCompressed = 81;
    constexpr std::uint32_t kCompressedWithSize = 83;
    if (record.type() != kCompressed && record.type() != kCompressedWithSize)
      return take(record, owner);
    ByteReader body = record.body();
    unpack(body.bytes(record.type() == kCompressed ? body.remaining() : body.u64()));
    return 0;
  }

  // All compressed records together are one zstd stream.
  void unpack(Bytes packed) {
    constexpr std::uint64_t kLargestRatio = 5000;
    room_to_unpack_ += kLargestRatio * packed.size();
    plain_.resize(kPerfPieceBytes);
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    for (bool has_more = true; has_more;) {
      ZSTD_outBuffer output{plain_.data(), plain_.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(zstd_.get(), &output, &input)) != 0) {
        throw MalformedData("its zstd data is damaged");
      }
      if (output.pos > room_to_unpack_)
        throw MalformedData("it unpacks to far more than a recording of its size can");
      room_to_unpack_ -= output.pos;
      if (output.pos > 0) unpacked_.add({plain_.data(), output.pos});
      has_more = input.pos < input.size || output.pos == output.size;
    }
  }

  std::uint64_t take(const PerfRecord& record, const RecordOwner& owner) {
    constexpr std::uint32_t kFirstOfPerfsOwn = 64;
    constexpr std::uint32_t kEndOfRound = 68;
    if (record.type() == kEndOfRound) queue_.end_round();
    if (record.type() >= kFirstOfPerfsOwn) return header_.read_record(record);
    declare_new_events();
    queue_.add(record, player_.origin_of(record).time, owner);
    return 0;
  }

  void declare_new_events() {
    if (player_.sources().size() == header_.events.size()) return;
    const std::string& machine = header_.machine;
    const bool is_x86 =
        machine == "x86_64" || (machine.starts_with('i') && machine.ends_with("86"));
    player_.set_architectures(machine == "aarch64" ? &kAarch64
                              : is_x86             ? &kAmd64
                                                   : nullptr,
                              is_x86 ? &kI386 : nullptr);
    for (const PerfHeader::DeclaredEvent& event :
         std::span(header_.events).subspan(player_.sources().size())) {
      const perf_event_attr& attributes = event.attributes;
      std::optional<std::uint32_t> column;
      if (attributes.type != PERF_TYPE_SOFTWARE || attributes.config != PERF_COUNT_SW_DUMMY) {
        column = recording_.add_event(describe_event(
            event.name.empty() ? name_of_event(attributes) : event.name, attributes));
      }
      const std::size_t source = player_.add_source({attributes, column});
      for (const std::uint64_t id : event.ids) player_.add_id(id, source);
    }
  }

  void find_kernel() {
    const RecordPlayer::KernelAnchor& anchor = player_.kernel_anchor();
    const auto is_kernel = [](const Place& place) { return place.kind == Place::Kind::kKernel; };
    KernelCode& kernel = recording_.kernel;
    kernel.is_running_here =
        anchor.address != 0 && objects_.is_same_kernel() &&
        std::any_of(recording_.tree.places().begin(), recording_.tree.places().end(), is_kernel);
    if (!kernel.is_running_here || !RunningKernel::get().shows_addresses()) return;
    const std::optional<std::uint64_t> now = RunningKernel::get().address_of(anchor.symbol);
    kernel.is_running_here = now.has_value();
    kernel.shift = now.value_or(0) - anchor.address;
  }

  Profile finish() {
    if (header_.events.empty()) throw MalformedData("it declares no event");
    declare_new_events();
    queue_.finish();
    player_.play_waiting(true);
    if (header_.is_unfinished || stored_.is_inside_record() || unpacked_.is_inside_record()) {
      recording_.caveats.emplace_back(
          "The recording is cut short or was never finished, so its last samples may be missing.");
    }
    if (recording_.events.size() > 2) recording_.caveats.emplace_back(kMixedSamplesCaveat);
    recording_.command = header_.command;
    find_kernel();
    return make_profile(recording_);
  }

  PerfHeader header_;
  RecordedObjects objects_;
  Recording recording_;
  RecordPlayer player_;
  RecordQueue queue_;
  RecordSplitter stored_;
  RecordSplitter unpacked_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string plain_;
  std::uint64_t played_ = 0;
  std::uint64_t room_to_unpack_ = 64U << 20U;
};

}  // namespace

bool looks_like_perf_data(std::string_view first_bytes) {
  return first_bytes.starts_with(kPerfMagic) || first_bytes.starts_with(kBigEndianPerfMagic);
}

Profile decode_perf_data(Bytes whole_file, const DebugSearch& search) {
  return PerfDataReader(search).read_whole(whole_file);
}

Profile read_perf_data(InputFile& input, const DebugSearch& search) {
  constexpr std::size_t kMostBytesInMemory = std::size_t{4} << 30U;
  try {
    if (is_pipe_layout(as_bytes(input.first_bytes(kPipeHeaderBytes))))
      return PerfDataReader(search).read_stream(input);
    // The other layout lists its build ids last.
    if (const FileDescriptor* file = input.plain_file()) {
      return decode_perf_data(MappedBytes::of_file(*file, input.name()).bytes(), search);
    }
    const std::string_view whole = input.first_bytes(kMostBytesInMemory);
    if (whole.size() == kMostBytesInMemory)
      throw Error("a pipe may bring only 4 GiB of this layout. Name the file itself.");
    return decode_perf_data(as_bytes(whole), search);
  } catch (const MalformedData& defect) {
    throw Error("{} is cut or corrupt: {}. Copy it again or record it anew.", input.name(),
                defect.what());
  } catch (const Error& error) {
    throw Error("{}: {}", input.name(), error.what());
  }
}

}  // namespace callscope::sample
