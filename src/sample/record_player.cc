#include "sample/record_player.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <bit>

#include "support/text.h"

namespace callscope::sample {
namespace {

pid_t take_id(ByteReader& reader) { return static_cast<pid_t>(reader.u32()); }

// "/lib/modules/6.1/ext4.ko.xz" as "[ext4]".
std::string module_name(std::string_view path) {
  if (path.starts_with('[')) return std::string(path);
  const std::string_view file = base_name(path);
  return format_text("[{}]", file.substr(0, file.find(".ko")));
}

}  // namespace

std::size_t RecordPlayer::add_source(const Source& source) {
  sources_.push_back(source);
  return sources_.size() - 1;
}

const RecordPlayer::Source* RecordPlayer::find_source(std::uint64_t event_id) const {
  const auto found = source_of_id_.find(event_id);
  return found == source_of_id_.end() ? nullptr : &sources_[found->second];
}

// Layouts may differ, but then they agree on the place of the id.
const RecordPlayer::Source& RecordPlayer::source_of(const PerfRecord& record) const {
  if (sources_.empty()) throw MalformedData("a record comes before any event");
  const Source& first = sources_.front();
  if (sources_.size() == 1) return first;
  std::uint64_t id = 0;
  if ((first.layout.sample_type & PERF_SAMPLE_IDENTIFIER) == 0) {
    id = read_origin(first.layout, record).event_id;
  } else if (record.type() == PERF_RECORD_SAMPLE) {
    id = record.body().u64();
  } else if (first.layout.sample_id_all != 0) {
    id = ByteReader(record.bytes.last(8)).u64();
  }
  const Source* source = find_source(id);
  return source == nullptr ? first : *source;
}

RecordOrigin RecordPlayer::origin_of(const PerfRecord& record) const {
  return read_origin(source_of(record).layout, record);
}

void RecordPlayer::play_waiting(bool is_last_chance) {
  for (const auto& [bytes, chances_left] : std::exchange(waiting_, {})) {
    play_sample({bytes}, is_last_chance ? 0 : chances_left);
  }
}

void RecordPlayer::play(const PerfRecord& record) {
  constexpr unsigned kChances = 8;
  constexpr std::size_t kMostWaiting = 64;
  switch (record.type()) {
    case PERF_RECORD_SAMPLE:
      return play_sample(record, waiting_.size() < kMostWaiting ? kChances : 0);
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      return play_mapping(record);
    case PERF_RECORD_COMM:
      return play_name(record);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      return play_fork_or_exit(record);
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
      return play_loss(record);
    case PERF_RECORD_THROTTLE:
      ++recording_.counts.throttled;
      return;
    default:
      return;
  }
}

void RecordPlayer::read_registers(const perf_event_attr& layout, const PerfSample& sample,
                                  RawSample& raw) const {
  const Architecture* architecture =
      sample.register_abi == PERF_SAMPLE_REGS_ABI_32 ? narrow_ : wide_;
  if (sample.registers.empty() || architecture == nullptr ||
      (layout.sample_type & PERF_SAMPLE_STACK_USER) == 0) {
    return;
  }
  const ByteReader values(sample.registers);
  for (unsigned number = 0; number < architecture->perf_slots.size(); ++number) {
    const std::uint64_t bit = std::uint64_t{1} << architecture->perf_slots[number];
    if ((layout.sample_regs_user & bit) == 0) continue;
    const std::uint64_t place = std::popcount(layout.sample_regs_user & (bit - 1));
    raw.registers.set(number, values.at(8 * place).u64() & architecture->word_mask());
  }
  if (raw.registers.has(architecture->program_counter) &&
      raw.registers.has(architecture->stack_pointer)) {
    raw.architecture = architecture;
  }
}

void RecordPlayer::play_sample(const PerfRecord& record, unsigned chances_left) {
  const Source& source = source_of(record);
  const PerfSample sample = read_sample(source.layout, record);
  const unsigned mode = record.misc() & PERF_RECORD_MISC_CPUMODE_MASK;
  const bool is_guest =
      mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
  RawSample raw{.time = sample.origin.time,
                .ip = is_guest ? 0 : sample.ip,
                .is_in_kernel = mode == PERF_RECORD_MISC_KERNEL,
                .chain = sample.chain,
                .stack = sample.stack,
                .may_wait = chances_left > 0};
  read_registers(source.layout, sample, raw);
  if (recording_.start_time == 0) recording_.start_time = raw.time;
  TrackedThread& thread = recording_.tasks.thread(sample.origin.pid, sample.origin.tid);
  const BookedStack stack = recording_.book(thread, raw);
  if (stack.node == kNoId) {
    waiting_.emplace_back(std::vector(record.bytes.begin(), record.bytes.end()), chances_left - 1);
    return;
  }
  recording_.add_samples(thread, stack, raw.time, 1);
  for (const std::optional<std::uint32_t> column : {source.column, second_column_}) {
    if (column) recording_.tree.add_cost(stack.node, *column, sample.period);
  }
}

void RecordPlayer::play_mapping(const PerfRecord& record) {
  ByteReader reader = record.body();
  const pid_t pid = take_id(reader);
  const pid_t tid = take_id(reader);
  MemoryMapping mapping{.start = reader.u64()};
  mapping.end = mapping.start + std::min(reader.u64(), kEndOfAddresses - mapping.start);
  mapping.file_offset = reader.u64();
  mapping.is_executable = (record.misc() & PERF_RECORD_MISC_MMAP_DATA) == 0;
  std::string build_id;
  if (record.type() == PERF_RECORD_MMAP2) {
    ByteReader identity = reader.take(24);
    if ((record.misc() & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      const std::uint8_t size = identity.u32() & 0xffU;
      build_id = to_hex(identity.bytes(size));
    } else {
      const std::uint32_t major_number = identity.u32();
      mapping.device = makedev(major_number, identity.u32());
      mapping.inode = identity.u64();
    }
    reader.skip(8);  // Protection and flags.
  }
  mapping.path = reader.string();
  constexpr std::string_view kKernel = "[kernel.kallsyms]";
  if ((record.misc() & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL) {
    if (!mapping.is_executable) return;
    recording_.tasks.on_mapping(pid, tid, mapping.path, describe_(tid, mapping, build_id));
  } else if (!mapping.path.starts_with(kKernel)) {
    recording_.kernel.modules.push_back({mapping.start, mapping.end, module_name(mapping.path)});
  } else if (kernel_anchor_.symbol.empty()) {
    kernel_anchor_ = {mapping.path.substr(kKernel.size()), mapping.file_offset};
  }
}

void RecordPlayer::play_name(const PerfRecord& record) {
  ByteReader reader = record.body();
  const pid_t pid = take_id(reader);
  const pid_t tid = take_id(reader);
  if ((record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    play_waiting(true);
    return recording_.tasks.on_exec(pid, tid, reader.string());
  }
  recording_.rename(recording_.tasks.thread(pid, tid), reader.string());
}

void RecordPlayer::play_fork_or_exit(const PerfRecord& record) {
  ByteReader reader = record.body();
  const pid_t pid = take_id(reader);
  const pid_t parent_pid = take_id(reader);
  const pid_t tid = take_id(reader);
  const pid_t parent_tid = take_id(reader);
  const std::uint64_t time = reader.u64();
  if (record.type() == PERF_RECORD_EXIT) return recording_.tasks.on_exit(tid, time);
  // perf makes up records without a time for what was running before it started.
  if (time == 0 && recording_.tasks.find(tid) != nullptr) return;
  recording_.tasks.on_fork(pid, tid, parent_pid, parent_tid, time != 0);
}

void RecordPlayer::play_loss(const PerfRecord& record) {
  ByteReader reader = record.body();
  if (record.type() == PERF_RECORD_LOST) {
    const Source* source = find_source(reader.u64());
    if (recording_.tasks.is_live() && source != nullptr && !source->column) {
      recording_.counts.lost_side_records += reader.u64();
      return recording_.tasks.on_loss();
    }
    update_losses(lost_in_buffers_ + reader.u64(), lost_in_summaries_);
  } else if (origin_of(record).time == 0) {
    // perf ends its file with the same losses again.
    update_losses(lost_in_buffers_, lost_in_summaries_ + reader.u64());
  } else {
    recording_.counts.lost += reader.u64();
  }
}

void RecordPlayer::update_losses(std::uint64_t in_buffers, std::uint64_t in_summaries) {
  recording_.counts.lost +=
      std::max(in_buffers, in_summaries) - std::max(lost_in_buffers_, lost_in_summaries_);
  lost_in_buffers_ = in_buffers;
  lost_in_summaries_ = in_summaries;
}

}  // namespace callscope::sample
