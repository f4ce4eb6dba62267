// perf.data holds each CPU's records in turn, so they have to be put back into the order of time.
#pragma once

#include <functional>
#include <memory>
#include <queue>
#include <string>

#include "sample/perf_records.h"

namespace callscope::sample {

// Keeps the bytes of some records alive. Null for a file that is mapped.
using RecordOwner = std::shared_ptr<const std::string>;

// Cuts a stream into records, whatever pieces it comes in.
class RecordSplitter {
 public:
  // Returns how many bytes after the record belong to it.
  using Take = std::function<std::uint64_t(const PerfRecord&, const RecordOwner&)>;

  explicit RecordSplitter(Take take) : take_(std::move(take)) {}

  // Both throw MalformedData. add_whole() copies nothing, so its bytes must last.
  void add(std::string_view piece);
  void add_whole(Bytes bytes) { rest_size_ = split(bytes, nullptr).size(); }
  [[nodiscard]] bool is_inside_record() const { return rest_size_ > 0 || to_skip_ > 0; }

 private:
  Bytes split(Bytes bytes, const RecordOwner& owner);

  Take take_;
  RecordOwner last_;
  std::size_t rest_size_ = 0;
  std::uint64_t to_skip_ = 0;
};

class RecordQueue {
 public:
  explicit RecordQueue(std::function<void(const PerfRecord&)> play) : play_(std::move(play)) {}

  void add(const PerfRecord& record, std::uint64_t time, RecordOwner owner);
  // perf has read every buffer once more, so nothing older than the round before can follow.
  void end_round();
  void finish();

 private:
  struct Waiting {
    std::uint64_t time;
    std::uint64_t number;
    PerfRecord record;
    RecordOwner owner;

    bool operator<(const Waiting& other) const {
      return std::tie(time, number) > std::tie(other.time, other.number);
    }
  };

  void play_first();

  std::function<void(const PerfRecord&)> play_;
  std::priority_queue<Waiting> waiting_;
  std::uint64_t count_ = 0;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t latest_ = 0;
  std::uint64_t latest_of_last_round_ = 0;
};

}  // namespace callscope::sample
