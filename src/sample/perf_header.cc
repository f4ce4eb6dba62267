#include "sample/perf_header.h"

#include <algorithm>

#include "support/text.h"
#include "symbols/elf_file.h"

namespace callscope::sample {
namespace {

// These numbers are from perf.data-file-format.txt in the kernel's sources.
enum PerfFeature : std::uint8_t {
  kBuildIdFeature = 2,
  kHostFeature = 3,
  kReleaseFeature = 4,
  kMachineFeature = 6,
  kCommandFeature = 11,
  kEventNamesFeature = 12,
  kDirectoryFeature = 24,
};
enum HeaderRecord : std::uint8_t {
  kAttributesRecord = 64,
  kTracingDataRecord = 66,
  kBuildIdRecord = 67,
  kTraceRecord = 71,
  kEventUpdateRecord = 78,
  kFeatureRecord = 80,
};

std::string take_perf_string(ByteReader& reader) {
  return std::string(string_at(reader.bytes(reader.u32()), 0));
}

Bytes take_section(ByteReader& reader, Bytes file) {
  const std::uint64_t offset = reader.u64();
  const std::uint64_t size = reader.u64();
  if (size > 0 && (offset > file.size() || size > file.size() - offset)) {
    throw Error("it is cut short: it ends after {} bytes. Copy it again or record it anew.",
                with_commas(file.size()));
  }
  return clamp_bytes(file, offset, size);
}

}  // namespace

void PerfHeader::add_event(Bytes attributes, Bytes ids) {
  constexpr std::size_t kMostDeclared = 1024;
  if (events.size() == kMostDeclared) throw MalformedData("it declares too many events");
  if (attributes.size() < PERF_ATTR_SIZE_VER0)
    throw MalformedData("an event's description is too short");
  DeclaredEvent& event = events.emplace_back();
  std::memcpy(&event.attributes, attributes.data(),
              std::min(attributes.size(), sizeof event.attributes));
  for (ByteReader reader(ids); !reader.at_end();) event.ids.push_back(reader.u64());
}

Bytes PerfHeader::read_file(Bytes whole_file) {
  ByteReader header = ByteReader(whole_file).at(16);
  const std::uint64_t entry_size = header.u64();
  std::uint64_t id_bytes = 0;
  for (ByteReader entries(take_section(header, whole_file)); !entries.at_end();) {
    const Bytes attributes = entries.bytes(entry_size - 16);
    const Bytes ids = take_section(entries, whole_file);
    if ((id_bytes += ids.size()) > whole_file.size())
      throw MalformedData("its events share their ids");
    add_event(attributes, ids);
  }
  const std::uint64_t records_offset = ByteReader(header).u64();
  const Bytes records = take_section(header, whole_file);
  is_unfinished = records.empty() && header.at(header.offset() - 8).u64() == 0;
  if (is_unfinished) return clamp_bytes(whole_file, records_offset, whole_file.size());
  header.skip(16);  // A section that is no longer used.
  // One section for each bit follows the records.
  ByteReader sections = ByteReader(whole_file).at(records_offset + records.size());
  const std::uint64_t features = header.u64();
  for (std::uint64_t feature = 0; feature < 64; ++feature) {
    if ((features >> feature & 1U) != 0)
      read_feature(feature, ByteReader(take_section(sections, whole_file)));
  }
  return records;
}

void PerfHeader::read_feature(std::uint64_t feature, ByteReader reader) {
  if (reader.at_end()) return;
  if (feature == kHostFeature) host = take_perf_string(reader);
  if (feature == kReleaseFeature) kernel_release = take_perf_string(reader);
  if (feature == kMachineFeature) machine = take_perf_string(reader);
  if (feature == kEventNamesFeature) read_event_names(reader);
  if (feature == kDirectoryFeature) {
    throw Error(
        "its samples are in other files, as 'perf record --threads' leaves them. Record without "
        "that.");
  }
  for (std::uint32_t words = feature == kCommandFeature ? reader.u32() : 0; words > 0; --words) {
    command += (command.empty() ? "" : " ") + take_perf_string(reader);
  }
  while (feature == kBuildIdFeature && !reader.at_end()) {
    read_build_id({reader.bytes(record_size(ByteReader(reader).bytes(sizeof(perf_event_header))))});
  }
}

void PerfHeader::read_event_names(ByteReader reader) {
  const std::uint32_t count = reader.u32();
  const std::uint32_t attributes_size = reader.u32();
  for (std::uint32_t index = 0; index < count && index < events.size(); ++index) {
    reader.skip(attributes_size);
    const std::uint64_t ids = reader.u32();
    events[index].name = take_perf_string(reader);
    reader.skip(8 * ids);
  }
}

void PerfHeader::read_build_id(const PerfRecord& record) {
  constexpr unsigned kStatesSize = 1U << 15U;
  ByteReader reader = record.body();
  reader.skip(4);  // A process id.
  const Bytes field = reader.bytes(24);
  const bool states_size = (record.misc() & kStatesSize) != 0;
  std::string id =
      to_hex(field.first(states_size ? std::min(std::to_integer<unsigned>(field[20]), 20U) : 20));
  while (!states_size && id.ends_with("00000000")) id.resize(id.size() - 8);
  build_id_of_path[std::string(reader.string())] = id;
}

std::uint64_t PerfHeader::read_record(const PerfRecord& record) {
  constexpr std::uint64_t kNameUpdate = 2;
  ByteReader reader = record.body();
  const std::uint32_t type = record.type();
  if (type == kTracingDataRecord) return (std::uint64_t{reader.u32()} + 7) / 8 * 8;
  if (type == kTraceRecord) return reader.u64();
  if (type == kBuildIdRecord) read_build_id(record);
  if (type == kAttributesRecord) {
    const std::uint32_t size = reader.at(reader.offset() + 4).u32();
    const Bytes attributes = reader.bytes(size == 0 ? PERF_ATTR_SIZE_VER0 : size);
    add_event(attributes, reader.bytes(reader.remaining()));
  } else if (type == kFeatureRecord) {
    const std::uint64_t feature = reader.u64();
    read_feature(feature, reader);
  } else if (type == kEventUpdateRecord && reader.u64() == kNameUpdate) {
    const std::uint64_t id = reader.u64();
    const std::string_view name = reader.string();
    for (DeclaredEvent& event : events) {
      if (!event.ids.empty() && event.ids[0] == id) event.name = name;
    }
  }
  return 0;
}

}  // namespace callscope::sample
