#include "profile/frame_decoder.h"

#include <protozero/pbf_reader.hpp>
#include <span>

#include "profile/file_layout.h"

namespace callscope {
namespace {

using namespace file_layout;  // NOLINT(google-build-using-namespace)
using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr std::size_t kBytesPerString = 64;  // Besides its text.

pbf_reader fields_of(std::string_view message) { return {message.data(), message.size()}; }

std::string_view take_bytes(pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

// Like protobuf, takes 0 for a field that is absent.
std::uint64_t number_field(std::string_view message, std::uint32_t field) {
  pbf_reader reader = fields_of(message);
  return reader.next(field, pbf_wire_type::varint) ? reader.get_uint64() : 0;
}

std::string_view next_bytes(pbf_reader& reader, std::uint32_t field) {
  return reader.next(field, pbf_wire_type::length_delimited) ? take_bytes(reader) : "";
}

std::string_view bytes_field(std::string_view message, std::uint32_t field) {
  pbf_reader reader = fields_of(message);
  return next_bytes(reader, field);
}

template <typename Row, typename Projection>
void unpack_column(std::string_view packed, std::span<Row> rows, Projection project,
                   Coding coding) {
  using Value = std::remove_reference_t<decltype(std::invoke(project, rows.front()))>;
  const char* position = packed.data();
  const char* const end = position + packed.size();
  Bits<Value> value = 0;
  for (Row& row : rows) {
    if (position == end) throw Error("a column is shorter than its table");
    const std::uint64_t stored = protozero::decode_varint(&position, end);
    if (stored > std::numeric_limits<Bits<Value>>::max()) throw Error("a number is out of range");
    value = static_cast<Bits<Value>>(
        coding == Coding::kDelta
            ? value + static_cast<std::uint64_t>(protozero::decode_zigzag64(stored))
            : stored);
    std::invoke(project, row) = static_cast<Value>(value);
  }
  if (position != end) throw Error("a column is longer than its table");
}

}  // namespace

void FrameDecoder::decode(std::string_view message) {
  try {
    if (frames_ == 0) {
      frame_count_ = number_field(message, kFrameCount);
      profile_.start_time = number_field(message, kStartTime);
      profile_.duration = number_field(message, kDuration);
    }
    if (number_field(message, kFrameNumber) != frames_ || frames_ >= frame_count_) {
      throw Error("a frame is out of place");
    }
    ++frames_;
    for (pbf_reader frame = fields_of(message); frame.next();) {
      if (frame.wire_type() == pbf_wire_type::length_delimited) {
        const std::uint32_t field = frame.tag();
        decode_field(field, take_bytes(frame));
      } else {
        frame.skip();
      }
    }
  } catch (const protozero::exception&) {
    throw Error("a message is malformed");
  }
}

// Unknown fields are passed over, so that a later writer may add some.
void FrameDecoder::decode_field(std::uint32_t field, std::string_view bytes) {
  if (field <= kString) spend(bytes.size() + kBytesPerString);
  if (field == kCommand) profile_.command = bytes;
  if (field == kEvent) decode_event(bytes);
  if (field == kCaveat) profile_.caveats.emplace_back(bytes);
  if (field == kString) {
    const std::size_t expected_id = profile_.strings.size();
    if (profile_.strings.intern(bytes) != expected_id) throw Error("a string is there twice");
  }
  const auto decode_if_chosen = [&](FrameField table_field, auto& table) {
    if (table_field == field) decode_chunk(bytes, table);
  };
  const std::size_t thread_count = profile_.threads.size();
  for_each_shared_table(profile_, decode_if_chosen);
  add_cost_columns(thread_count);
  if (field >= kLocationCosts && field <= kTimeline) {
    const std::uint64_t thread = number_field(bytes, kThread);
    if (thread >= thread_count) throw Error("a table's thread is missing");
    for_each_thread_table(profile_.threads[thread], decode_if_chosen);
  }
}

void FrameDecoder::decode_event(std::string_view message) {
  if (!profile_.threads.empty()) throw Error("an event comes after the threads");
  if (profile_.events.size() == kMostEvents) {
    throw PastLimit("it has more than {} events", kMostEvents);
  }
  const std::uint64_t accuracy = number_field(message, kEventAccuracy);
  if (accuracy > static_cast<std::uint64_t>(Accuracy::kSampled)) {
    throw Error("an event is of an unknown kind");
  }
  profile_.events.push_back({.name = std::string(bytes_field(message, kEventName)),
                             .description = std::string(bytes_field(message, kEventDescription)),
                             .accuracy = static_cast<Accuracy>(accuracy),
                             .unit = std::string(bytes_field(message, kEventUnit)),
                             .period = number_field(message, kEventPeriod)});
}

template <typename Table>
void FrameDecoder::decode_chunk(std::string_view chunk, Table& table) {
  const std::uint64_t count = number_field(chunk, kRowCount);
  if (count > chunk.size()) throw Error("a column is shorter than its table");
  const std::uint64_t table_rows = number_field(chunk, kTableRowCount);
  std::size_t first_row = 0;
  const auto append = [&](std::string_view packed, auto& rows, auto project, Coding coding) {
    // Growing a large column chunk by chunk would take twice the time and memory.
    const std::size_t needed = first_row + count;
    const std::size_t room = std::max<std::size_t>(needed, rows.empty() ? table_rows : 0);
    if (room >= kNoId) throw PastLimit("a table has more than 2^32 rows");
    spend((room - std::min(room, rows.capacity())) * sizeof(rows.front()));
    if (rows.empty()) {
      rows.reserve(room);
      prefaulter_.start_on_capacity(rows);
    }
    rows.resize(needed);
    unpack_column(packed, std::span(rows).subspan(first_row), project, coding);
  };
  std::uint32_t field = kFirstColumn;
  for_each_column(table, [&](auto& rows, auto project, Coding coding) {
    if (field == kFirstColumn) first_row = rows.size();
    append(bytes_field(chunk, field++), rows, project, coding);
  });
  if constexpr (HasCosts<Table>) {
    pbf_reader reader = fields_of(chunk);
    for (auto& costs : table.costs) {
      append(next_bytes(reader, kCosts), costs, std::identity(), kCostCoding<Table>);
    }
    if (reader.next(kCosts)) throw Error("a table has more costs than there are events");
  }
}

void FrameDecoder::add_cost_columns(std::size_t first_thread) {
  for (Thread& thread : std::span(profile_.threads).subspan(first_thread)) {
    for (CostColumns* costs : {&thread.self.costs, &thread.contexts.costs, &thread.calls.costs}) {
      spend(profile_.events.size() * sizeof(CostColumns::value_type));
      costs->resize(profile_.events.size());
    }
  }
}

void FrameDecoder::spend(std::uint64_t bytes) {
  if (bytes > memory_left_) {
    throw PastLimit("it unpacks to far more than a profile of its size can");
  }
  memory_left_ -= bytes;
}

}  // namespace callscope
