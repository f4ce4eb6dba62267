#include "sample/perf_records.h"

#include <bit>

namespace callscope::sample {
namespace {

Bytes take_items(ByteReader& reader, std::uint64_t count, std::uint64_t item_size) {
  if (count > reader.remaining()) throw MalformedData("a sample's list passes its end");
  return reader.bytes(count * item_size);
}

void read_thread_and_time(std::uint64_t fields, ByteReader& reader, RecordOrigin& origin) {
  if ((fields & PERF_SAMPLE_TID) != 0) {
    origin.pid = static_cast<std::int32_t>(reader.u32());
    origin.tid = static_cast<std::int32_t>(reader.u32());
  }
  if ((fields & PERF_SAMPLE_TIME) != 0) origin.time = reader.u64();
}

// Up to and including the id.
void read_sample_start(std::uint64_t fields, ByteReader& reader, PerfSample& sample) {
  if ((fields & PERF_SAMPLE_IDENTIFIER) != 0) sample.origin.event_id = reader.u64();
  if ((fields & PERF_SAMPLE_IP) != 0) sample.ip = reader.u64();
  read_thread_and_time(fields, reader, sample.origin);
  if ((fields & PERF_SAMPLE_ADDR) != 0) reader.skip(8);
  if ((fields & PERF_SAMPLE_ID) != 0) sample.origin.event_id = reader.u64();
}

void skip_counter_values(std::uint64_t format, ByteReader& reader) {
  constexpr std::uint64_t kTimes = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  const std::uint64_t counters = (format & PERF_FORMAT_GROUP) != 0 ? reader.u64() : 1;
  take_items(reader, std::popcount(format & kTimes), 8);
  take_items(reader, counters,
             8 + 8ULL * std::popcount(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
}

void skip_branches(std::uint64_t format, ByteReader& reader) {
  constexpr std::uint64_t kHasCounters = 1U << 19U;  // PERF_SAMPLE_BRANCH_COUNTERS, of Linux 6.8.
  const std::uint64_t branches = reader.u64();
  if ((format & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) reader.skip(8);
  take_items(reader, branches, (format & kHasCounters) != 0 ? 32 : 24);
}

}  // namespace

std::size_t record_size(Bytes header) {
  const std::size_t size = ByteReader(header).at(6).u16();
  if (size < sizeof(perf_event_header)) throw MalformedData("a record has only {} bytes", size);
  return size;
}

RecordOrigin read_origin(const perf_event_attr& layout, const PerfRecord& record) {
  const std::uint64_t fields = layout.sample_type;
  ByteReader reader = record.body();
  PerfSample sample;
  if (record.type() == PERF_RECORD_SAMPLE) {
    read_sample_start(fields, reader, sample);
  } else if (layout.sample_id_all != 0) {
    constexpr std::uint64_t kTrailer = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                       PERF_SAMPLE_IDENTIFIER;
    reader.skip(reader.remaining() - 8ULL * std::popcount(fields & kTrailer));
    read_thread_and_time(fields, reader, sample.origin);
    if ((fields & PERF_SAMPLE_ID) != 0) sample.origin.event_id = reader.u64();
    if ((fields & PERF_SAMPLE_IDENTIFIER) != 0) {
      sample.origin.event_id = ByteReader(record.bytes.last(8)).u64();
    }
  }
  return sample.origin;
}

PerfSample read_sample(const perf_event_attr& layout, const PerfRecord& record) {
  const auto has = [&](std::uint64_t field) { return (layout.sample_type & field) != 0; };
  ByteReader reader = record.body();
  PerfSample sample;
  read_sample_start(layout.sample_type, reader, sample);
  if (has(PERF_SAMPLE_STREAM_ID)) reader.skip(8);
  if (has(PERF_SAMPLE_CPU)) reader.skip(8);
  if (has(PERF_SAMPLE_PERIOD)) {
    sample.period = reader.u64();
  } else if (layout.freq == 0) {
    sample.period = layout.sample_period;
  }
  if (has(PERF_SAMPLE_READ)) skip_counter_values(layout.read_format, reader);
  if (has(PERF_SAMPLE_CALLCHAIN)) sample.chain = take_items(reader, reader.u64(), 8);
  if (has(PERF_SAMPLE_RAW)) reader.skip(reader.u32());
  if (has(PERF_SAMPLE_BRANCH_STACK)) skip_branches(layout.branch_sample_type, reader);
  if (has(PERF_SAMPLE_REGS_USER)) sample.register_abi = reader.u64();
  if (sample.register_abi != PERF_SAMPLE_REGS_ABI_NONE) {
    sample.registers = take_items(reader, std::popcount(layout.sample_regs_user), 8);
  }
  if (has(PERF_SAMPLE_STACK_USER)) {
    const Bytes room = reader.bytes(reader.u64());
    if (!room.empty()) sample.stack = clamp_bytes(room, 0, reader.u64());
  }
  return sample;
}

}  // namespace callscope::sample
