// The records of perf_event_open(2), which are the same in a ring buffer and in perf.data.
// The parsers throw MalformedData.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "symbols/byte_reader.h"

namespace callscope::sample {

// A whole record with its header.
struct PerfRecord {
  Bytes bytes;

  [[nodiscard]] std::uint32_t type() const { return ByteReader(bytes).u32(); }
  [[nodiscard]] std::uint16_t misc() const { return ByteReader(bytes).at(4).u16(); }
  [[nodiscard]] ByteReader body() const { return ByteReader(bytes).at(sizeof(perf_event_header)); }
};

// The size that a record's header states, which is at least that of the header.
std::size_t record_size(Bytes header);

// What a sample says of its origin. Other records end with the same fields.
struct RecordOrigin {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::uint64_t time = 0;
  std::uint64_t event_id = 0;
};

struct PerfSample {
  RecordOrigin origin;
  std::uint64_t ip = 0;
  std::uint64_t period = 1;
  Bytes chain;  // 64-bit addresses, and marks such as PERF_CONTEXT_USER.
  std::uint64_t register_abi = PERF_SAMPLE_REGS_ABI_NONE;
  Bytes registers;  // 64 bits for each bit of sample_regs_user.
  Bytes stack;
};

RecordOrigin read_origin(const perf_event_attr& layout, const PerfRecord& record);
PerfSample read_sample(const perf_event_attr& layout, const PerfRecord& record);

}  // namespace callscope::sample
