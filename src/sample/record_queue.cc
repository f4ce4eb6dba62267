#include "sample/record_queue.h"

#include "unwind/memory.h"

namespace callscope::sample {

Bytes RecordSplitter::split(Bytes bytes, const RecordOwner& owner) {
  for (;;) {
    const std::size_t skipped = std::min<std::uint64_t>(to_skip_, bytes.size());
    to_skip_ -= skipped;
    bytes = bytes.subspan(skipped);
    if (bytes.size() < sizeof(perf_event_header) || bytes.size() < record_size(bytes)) return bytes;
    const PerfRecord record{bytes.first(record_size(bytes))};
    bytes = bytes.subspan(record.bytes.size());
    to_skip_ = take_(record, owner);
  }
}

void RecordSplitter::add(std::string_view piece) {
  std::string joined = last_ ? last_->substr(last_->size() - rest_size_) : "";
  last_ = std::make_shared<const std::string>(std::move(joined.append(piece)));
  rest_size_ = split(as_bytes(*last_), last_).size();
}

void RecordQueue::add(const PerfRecord& record, std::uint64_t time, RecordOwner owner) {
  constexpr std::uint64_t kMostHeldBytes = 1U << 30U;  // For files without rounds.
  latest_ = std::max(latest_, time);
  held_bytes_ += sizeof(Waiting) + (owner ? record.bytes.size() : 0);
  waiting_.push({time, count_++, record, std::move(owner)});
  while (held_bytes_ > kMostHeldBytes) play_first();
}

void RecordQueue::play_first() {
  const Waiting& first = waiting_.top();
  held_bytes_ -= sizeof(Waiting) + (first.owner ? first.record.bytes.size() : 0);
  play_(first.record);
  waiting_.pop();
}

void RecordQueue::end_round() {
  while (!waiting_.empty() && waiting_.top().time <= latest_of_last_round_) play_first();
  latest_of_last_round_ = latest_;
}

void RecordQueue::finish() {
  while (!waiting_.empty()) play_first();
}

}  // namespace callscope::sample
